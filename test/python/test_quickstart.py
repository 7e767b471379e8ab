"""scripts/quickstart.sh, as in a fresh clone."""

import os

from conftest import copy_working_tree, run


def test_the_quick_start_builds_surveys_and_vendors(full, tmp_path):
    # The wide kernels are most of CMake's build.
    flags = {} if full else {"CFLAGS": "-DKILN_WITHOUT_AVX"}
    script = copy_working_tree(tmp_path) / "scripts/quickstart.sh"
    printed = run(script, env=os.environ | flags).stdout
    assert "0 written, 0 removed" in printed
    assert "f32-vsigmoid" in printed.partition("Building the survey")[2].partition("Vendoring")[0]
