"""all-MiniLM-L6-v2 against onnxruntime. Only the race's verdicts count here, not its times."""

import json
import subprocess

from conftest import ROOT


def test_the_encoder_matches_in_f32_and_stays_close_in_int8(tmp_path):
    brief = ["--only=minilm", "--rounds=1", "--seconds=0.01", f"--output={tmp_path}"]
    subprocess.run([ROOT / "scripts/scoreboard.sh", *brief], check=True)
    (board,) = tmp_path.glob("scores/*.json")
    (run,) = json.loads(board.read_text())["runs"]
    verdicts = {job["job"]: job["entrants"][0]["right"] for job in run["scores"]}
    assert verdicts == {f"{name}, 128 tokens": True for name in ("f32", "int8", "fast int8")}
