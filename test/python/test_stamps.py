"""CI skips a step only if it has passed with the same files and tools."""

import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, ask_packages, run

from ci import stamps

STAMPS = ROOT / "scripts/ci/stamps.py"


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    folder = tmp_path / "checkout"
    (folder / "docs").mkdir(parents=True)
    monkeypatch.chdir(folder)
    for name in ["code.c", "docs/guide.md", "docs/table.md"]:
        Path(name).write_text(name)
    Path(".gitignore").write_text("*.o\n")
    run("git", "init")
    run("git", "add", ".")
    return folder


def step(*options, script="true"):
    """Whether the script ran, and whether the step passed."""
    command = ["sh", "-c", f"echo $((6 * 7)) ran; {script}"]
    result = run(STAMPS, "run", "--folder=../results", *options, "--", *command, check=False)
    return "42 ran" in result.stdout, result.returncode == 0


RAN, SKIPPED, FAILED = (True, True), (False, True), (True, False)


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        ("echo more >> code.c", RAN),
        ("echo more >> docs/table.md", RAN),
        ("touch 'a new file.c'", RAN),
        ("rm code.c", RAN),
        ("git mv code.c other.c", RAN),
        ("chmod +x code.c", RAN),
        ("ln -s nowhere link", RAN),
        ("echo more >> ../data/weights", RAN),
        ("echo hidden.c > .git/info/exclude; touch hidden.c", RAN),
        ("touch -d yesterday code.c", SKIPPED),
        ("git rm --cached code.c", SKIPPED),
        ("touch code.o", SKIPPED),
        ("echo more >> docs/guide.md", SKIPPED),
    ],
)
def test_only_a_change_to_an_input_repeats_a_step(tmp_path, change, outcome):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/weights").write_text("1")
    options = ["--ignore=docs/*", "--keep=docs/table.md", "--data=../data"]
    assert step(*options) == RAN
    run("sh", "-c", change)
    assert step(*options) == outcome
    assert step(*options) == SKIPPED


def test_a_stamp_is_for_one_command():
    assert [step(), step(script=":")] == [RAN, RAN]


def test_a_stamp_serves_another_checkout(checkout, monkeypatch):
    assert step() == RAN
    monkeypatch.chdir(shutil.copytree(checkout, checkout.with_name("other")))
    assert step() == SKIPPED


@pytest.mark.parametrize("script", ["exit 3", "kill $$"])
def test_a_failure_leaves_no_stamp(script):
    assert [step(script=script), step(script=script)] == [FAILED, FAILED]


def test_an_edit_during_a_step_leaves_no_stamp():
    for text in ["before", "before", "after\n"]:
        Path("code.c").write_text(text)
        assert step(script="echo after > code.c") == RAN


def test_it_fails_outside_a_checkout():
    shutil.rmtree(".git")
    assert step() == (False, False)


def results_folder(*options):
    return Path(run(STAMPS, "folder", "../cache", *options).stdout.strip())


@pytest.mark.parametrize(
    "file",
    [
        "bin/cc",
        "bin/dpkg-query",
        "cache/conda/clang=14/conda-meta/clang-14.0.6.json",
        "cache/python-1/lib/python3.11/site-packages/ruff-0.1.dist-info",
        "cache/trixie/versions/libc6",
    ],
)
def test_other_tools_have_other_results(tmp_path, monkeypatch, file):
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    before = results_folder()
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text("#!/bin/sh\necho version 2\n")
    (tmp_path / file).chmod(0o755)
    assert results_folder() != before


@pytest.mark.parametrize(
    ("variable", "matters"),
    [("CFLAGS", True), ("PYTEST_ADDOPTS", True), ("KILN_CPU", True), ("KILN_CACHE", False)],
)
def test_other_settings_have_other_results(monkeypatch, variable, matters):
    before = results_folder()
    monkeypatch.setenv(variable, "other")
    assert (results_folder() != before) == matters


def test_fresh_forgets_the_results():
    options = [f"--folder={results_folder()}"]
    assert step(*options) == RAN
    results_folder()
    assert step(*options) == SKIPPED
    results_folder("--fresh")
    assert step(*options) == RAN


def test_the_oldest_results_go_first(tmp_path):
    (folder := tmp_path / "results").mkdir()
    for written, name in enumerate(["b", "c", "a"]):
        (folder / name).write_bytes(bytes(10))
        os.utime(folder / name, (written, written))
    stamps.drop_oldest(folder, 25)
    assert {path.name for path in folder.iterdir()} == {"c", "a"}


def test_every_program_that_need_not_be_debians_is_known():
    groups = ask_packages("declare -f _kiln_group")
    commands = re.findall(r" [\w+-]+=([\w+.-]+)", groups)
    assert "clang-19" in commands
    assert set(commands) <= set(stamps.PROGRAMS)


def test_no_test_file_imports_another():
    """CI takes each to be independent of the rest."""
    importers = [
        path.name
        for path in (ROOT / "test").rglob("*.py")
        if re.search(r"(?m)^\s*(from|import) test_", path.read_text())
    ]
    assert importers == []


@pytest.fixture
def ci(tmp_path, monkeypatch):
    """Runs the real .ci/run over stand-ins. Gives their calls, and whether it passed. Some run
    side by side, so the calls are sorted, after any cleaning."""
    log = tmp_path / "calls"
    stand_in = f'#!/bin/sh\necho "${{0##*/}} $*" >> {log}\n'
    passing = f"def test_it():\n    print(__name__, file=open({str(log)!r}, 'a'))\n"
    files = {
        **{f"scripts/{name}": stand_in for name in ["test.sh", "ci/lint.sh", "bazel"]},
        **{name: (ROOT / name).read_text() for name in [".ci/run", "scripts/ci/stamps.py"]},
        "scripts/packages.sh": f"KILN_CACHE={tmp_path}/cache\n"
        + "".join(f"require_{x}() {{ :; }}\n" for x in ["packages", "buildifier", "python_tools"]),
        "../bin/bazel": "#!/bin/sh\n"
        + f"case $1 in info) echo {tmp_path};; clean) echo clean >> {log};; esac\n",
        "../bin/python3": '#!/bin/sh\nexec /usr/bin/python3 "$@"\n',
        "../shared/data/weights": "1",
        "pytest.ini": "[pytest]\naddopts = -p no:cacheprovider\n",
        **{
            f"test/{name}.py": passing
            for name in [
                "python/test_a",
                "python/test_b",
                "outside/test_c",
                "ggml/test_d",
                "web/test_e",
            ]
        },
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        Path(name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("KILN_TEST_DATA", raising=False)

    def call(*options):
        log.write_text("")
        passed = run(".ci/run", *options, check=False).returncode == 0
        calls = [line.strip() for line in log.read_text().splitlines()]
        cleaned = calls[:1] == ["clean"]
        return calls[:cleaned] + sorted(calls[cleaned:]), passed

    return call


def test_ci_repeats_just_the_steps_whose_inputs_changed(ci):
    (clean, *steps), passed = ci()
    assert (clean, passed) == ("clean", True)
    assert {"test.sh", "test.sh --all", "test_a", "test_b", "test_c"} < set(steps)
    for change, expected in [
        (":", []),
        ("echo >> code.c", steps),
        ("echo >> docs/guide.md", ["lint.sh", "test.sh"]),
        ("echo '# Reads guide.md.' >> test/python/test_a.py", ["lint.sh", "test_a"]),
        ("echo >> docs/guide.md", ["lint.sh", "test.sh", "test_a"]),
        ("touch test/python/conftest.py", steps),
        ("echo >> test/python/test_b.py", ["lint.sh", "test_b"]),
        ("echo >> ../shared/data/weights", ["test_c"]),
        ("echo >> ../bin/bazel", [clean, *steps]),
    ]:
        run("sh", "-c", change)
        assert ci() == (expected, True), change
    assert ci("--fresh") == ([clean, *steps], True)


def test_ci_fails_until_a_test_is_mended(ci):
    test = Path("test/python/test_a.py")
    mended = test.read_text()
    test.write_text(f"{mended}    assert False\n")
    assert not ci()[1]
    assert ci() == (["test_a"], False)
    test.write_text(mended)
    assert ci() == (["lint.sh", "test_a"], True)
