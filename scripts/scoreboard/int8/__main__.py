"""Races the whole networks in one process."""

import argparse
from pathlib import Path

import numpy as np

from ..calls import Entrant, score
from . import networks, on_kiln, on_litert, on_onnxruntime
from .networks import Network
from .on_kiln import Kiln


def race(net: Network, kiln: Kiln, seconds: float) -> None:
    own, logits = kiln.whole(net)
    litert, read = on_litert.prepare(net, [net.last])
    unsigned, [exact] = on_onnxruntime.prepare(net, [net.last])
    signed, [saturating] = on_onnxruntime.prepare(net, [net.last], signed_weights=True)
    for run in (own, litert, unsigned, signed):
        run()
    entrants: list[Entrant] = [
        ("Kiln", own, np.array_equal(logits, read()[0].ravel())),
        ("LiteRT", litert, None),
        ("onnxruntime u8u8", unsigned, None),
        ("onnxruntime u8s8", signed, np.array_equal(saturating, exact)),
    ]
    score("Whole networks", f"int8 {net.name}", 1.15, entrants, seconds)
    floats: Entrant = ("Kiln in f32", on_kiln.in_floats(kiln, net), None)
    score("Int8 against f32", net.name, 0, [entrants[0], floats], seconds / 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="a vendored copy, as a shared library")
    parser.add_argument("seconds", type=float, help="for one network")
    arguments = parser.parse_args()
    for make in (networks.resnet18, networks.mobilenet_v2):
        race(make(), Kiln(arguments.library), arguments.seconds)


if __name__ == "__main__":
    main()
