"""Tests against other people's results: trained models, ONNX's vectors and onnxruntime."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ONNX_CASES = Path("/usr/share/libonnx-testdata/data/node")


@pytest.fixture(scope="session")
def data():
    if "KILN_TEST_DATA" not in os.environ:
        pytest.skip("KILN_TEST_DATA is not set: see docs/testing.md")
    return Path(os.environ["KILN_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Builds "package:name" with Bazel. Returns a copy, which a later build cannot replace."""

    def built(target, *flags):
        command = [ROOT / "scripts/bazel", "build", *flags, f"//{target}"]
        subprocess.run(command, cwd=ROOT, check=True)
        return shutil.copy(
            ROOT / "bazel-bin" / target.replace(":", "/"), tmp_path_factory.mktemp("bin")
        )

    return built
