"""Tests against other people's results: trained models, ONNX's vectors and onnxruntime."""

import ctypes
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]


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


class Library:
    """Calls `kiln_NAME` in a shared library. Arrays go by pointer, and ints as size_t."""

    def __init__(self, path):
        self.path = path
        self._library = ctypes.CDLL(str(path))

    def call(self, name, *arguments):
        def passed(argument):
            if isinstance(argument, np.ndarray):
                return argument.ctypes.data_as(ctypes.c_void_p)
            return ctypes.c_size_t(argument) if isinstance(argument, int) else argument

        return getattr(self._library, f"kiln_{name}")(*map(passed, arguments))

    def check(self, name, *arguments):
        """For a function that returns a status."""
        assert self.call(name, *arguments) == 0, name


@pytest.fixture(scope="session")
def vendored_library(tmp_path_factory):
    """Compiles and loads the copy that `kiln vendor ARGUMENTS` writes."""

    def load(*arguments, level="-O2"):
        folder = tmp_path_factory.mktemp("vendored")
        for command in (
            [ROOT / "scripts/kiln", "vendor", *arguments],
            ["cc", level, "-shared", "-fPIC", "kiln.c", "-o", "kiln.so"],
        ):
            subprocess.run(command, cwd=folder, check=True)
        return Library(folder / "kiln.so")

    return load
