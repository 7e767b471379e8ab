"""Both ways to build the plug-in, on two releases of llama.cpp."""

import pytest
from conftest import ROOT, Host, configure, headers_of, programs_of, run

HERE = ROOT / "test/ggml"


@pytest.fixture(scope="module")
def pinned(pinned_source):
    return Host(headers_of(pinned_source), programs_of("llama.cpp", "llama"), {})


@pytest.fixture(scope="module")
def pinned_ops(pinned_ggml, tmp_path_factory):
    return pinned_ggml.compile(HERE / "ops_test.cc", tmp_path_factory.mktemp("ops") / "test")


def test_ops_where_it_is_linked_in(pinned_ops):
    assert run(pinned_ops).stderr.count("kiln: Kiln") == 1


@pytest.mark.full
def test_ops_where_it_is_loaded(packaged, tmp_path):
    run(packaged.compile(HERE / "ops_test.cc", tmp_path / "test"), env=packaged.env)


@pytest.mark.parametrize("name", ["packaged", pytest.param("pinned", marks=pytest.mark.full)])
def test_small_models(name, request, small_models, tmp_path):
    host = request.getfixturevalue(name)
    program = host.compile(HERE / "llama_test.cc", tmp_path / "test", "llama")
    run(program, env=host.env, cwd=small_models)


def test_it_says_once_that_it_is_on_and_can_be_turned_off(packaged, small_models):
    def log(**settings):
        program = packaged.libraries.parent / "bin/llama-bench"
        sizes = ["-p", "4", "-n", "0", "-r", "1", "-v"]
        model = small_models / "dense.gguf"
        return run(program, "-m", model, *sizes, env=packaged.env | settings).stderr

    assert log().count("kiln: Kiln") == 1
    assert "CPU_KILN" in log()
    assert "kiln: " not in log(GGML_KILN=0)
    assert "CPU_KILN" not in log(GGML_KILN=0)


def test_it_refuses_another_host_which_then_runs(packaged, pinned_ops):
    result = run(pinned_ops, "--gtest_filter=Attention.*", env=packaged.env)
    (line,) = [line for line in result.stderr.splitlines() if line.startswith("kiln: off")]
    assert "Build it again with HOST_SOURCE and HOST_LIBRARIES" in line
    assert "[  PASSED  ] 1 test" in result.stdout


def test_wrong_options_are_named(packaged, pinned_source, tmp_path):
    source = f"-DHOST_SOURCE={pinned_source}"
    faults = {
        "has no ggml/src/ggml-backend-impl.h": [f"-DHOST_SOURCE={tmp_path}"],
        "has no libggml.so": [source, f"-DHOST_LIBRARIES={tmp_path}"],
        "built from another version": [source, f"-DHOST_LIBRARIES={packaged.libraries}"],
    }
    for number, (message, options) in enumerate(faults.items()):
        result = configure(tmp_path / str(number), *options, check=False)
        assert result.returncode != 0
        assert message in " ".join(result.stderr.split())


def test_the_script_refuses_a_wrong_file_before_it_builds(tmp_path):
    (tmp_path / "notes.gguf").write_text("no model")
    for name, message in {"notes.gguf": "is not a GGUF file", "none": "There is no file"}.items():
        result = run(ROOT / "integrations/ggml/run.sh", name, cwd=tmp_path, check=False)
        assert (result.returncode, message in result.stderr) == (2, True)
