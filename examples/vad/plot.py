#!/usr/bin/env python3
"""Plots a 16-bit WAV file above the probabilities on standard input."""

import argparse
import sys
import wave

import matplotlib.pyplot as plt
import numpy as np

FRAME_SECONDS = 512 / 16000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audio")
    parser.add_argument("picture")
    parser.add_argument("--seconds", type=float, default=20)
    arguments = parser.parse_args()
    with wave.open(arguments.audio) as audio:
        rate = audio.getframerate()
        samples = np.frombuffer(audio.readframes(int(arguments.seconds * rate)), "<i2") / 32768
    probabilities = np.loadtxt(sys.stdin)

    figure, (above, below) = plt.subplots(2, sharex=True, figsize=(9, 3), layout="constrained")
    above.plot(np.arange(len(samples)) / rate, samples, linewidth=0.3, color="gray")
    above.set(ylabel="audio")
    below.stairs(probabilities, np.arange(len(probabilities) + 1) * FRAME_SECONDS, fill=True)
    below.set(xlim=(0, len(samples) / rate), xlabel="seconds", ylabel="P(speech)")
    figure.savefig(arguments.picture, dpi=100)


if __name__ == "__main__":
    main()
