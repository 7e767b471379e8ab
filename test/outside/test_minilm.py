"""all-MiniLM-L6-v2 against onnxruntime. Only the race's verdicts count here, not its times."""

import json
import subprocess

from conftest import ROOT


def test_the_encoder_matches_in_f32_and_stays_close_in_int8():
    command = [ROOT / "scripts/race_minilm.sh", "--json", "--seconds=0.01"]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    verdicts = {
        job["job"]: job["entrants"][0]["right"] for job in map(json.loads, lines.splitlines())
    }
    assert verdicts == {f"{name}, 128 tokens": True for name in ("f32", "int8", "fast int8")}
