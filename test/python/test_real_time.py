"""What docs/real-time.md promises of a 1-D convolution."""

import pytest
from conftest import PROGRAMS, only_full, run, symbols


@pytest.mark.parametrize(("level", "limit"), [("-O0", 26 * 1024), only_full("-O2", 12 * 1024)])
def test_a_convolution_fits_its_stack_and_cannot_allocate(level, limit, vendored, tmp_path):
    copy = vendored("f32-conv1d --isa avx2,avx512")
    sources = [f"-I{copy}", copy / "kiln.c", PROGRAMS / "conv1d_stack.c"]
    # The linker drops what the program cannot reach, and binds the rest before it starts.
    flags = ["-ffunction-sections", "-Wl,--gc-sections,-z,now", "-pthread"]
    run("gcc", level, *flags, *sources, cwd=tmp_path)
    assert 1024 < int(run(tmp_path / "a.out").stdout) <= limit
    needed = {name.partition("@")[0] for name in symbols(tmp_path / "a.out", "-u")}
    assert "pthread_create" in needed
    assert needed.isdisjoint({"malloc", "calloc", "realloc"})
