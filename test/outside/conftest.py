"""Tests against other people's results: trained models, ONNX's vectors and onnxruntime."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("KILN_TEST_DATA", ROOT.parent / "shared/data"))
    if not folder.is_dir():
        pytest.skip("KILN_TEST_DATA names no folder: see docs/testing.md")
    return folder.resolve()


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Builds "package:name" with Bazel. Returns a copy, which a later build cannot replace."""

    def built(target, *flags):
        command = ["bazel", "build", "--config=offline", *flags, f"//{target}"]
        subprocess.run(command, cwd=ROOT, check=True)
        return shutil.copy(
            ROOT / "bazel-bin" / target.replace(":", "/"), tmp_path_factory.mktemp("bin")
        )

    return built
