"""scripts/packages.sh gives the races the same peers on every release of Debian."""

import os
import re
import shutil
from pathlib import Path
from subprocess import CompletedProcess

import pytest
from conftest import ROOT, ask_packages, run


def shell(command: str, **environment: str) -> CompletedProcess[str]:
    script = f"source scripts/packages.sh && {command}"
    return run("bash", "-c", script, check=False, cwd=ROOT, env=os.environ | environment)


def peers() -> list[str]:
    return shell("_kiln_group peers").stdout.split()


@pytest.mark.parametrize("peer", ["xnnpack", "dnn", "openblas"])
def test_a_peer_does_not_follow_the_systems_release(peer: str) -> None:
    """Debian 12 and 13 have different APIs, so one source cannot build against both."""
    needs = [need for need in peers() if peer in need]
    assert needs
    assert all(re.fullmatch(r"trixie:.+|conda:.+=[\d.]+", need) for need in needs), needs
    assert not re.search(rf'(?i)"-l{peer}', (ROOT / "bench/peers/BUILD.bazel").read_text())


@pytest.mark.parametrize("file", ["third_party/repositories.bzl", "scripts/ci/lint.sh"])
def test_builds_look_where_the_peers_are_installed(file: str) -> None:
    installed = {need.removeprefix("conda:") for need in peers() if need.startswith("conda:")}
    llama_cpp = ask_packages('echo "$KILN_LLAMA_CPP"').rpartition("/")[2]
    assert ask_packages("_kiln_group llm") == f"conda:{llama_cpp}*"
    named = set(re.findall(r'/conda/([^/"]+)', (ROOT / file).read_text()))
    assert named - {llama_cpp} == installed


@pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")
@pytest.mark.parametrize("release", ["bookworm", "trixie", "stable", "noble"])
def test_trixie_comes_from_the_systems_mirror(tmp_path: Path, release: str) -> None:
    (tmp_path / "sources.list").write_text(
        "deb file:/vendor nodistro main\n"
        f"deb file:/security {release}-security main\n"
        f"deb file:/mirror {release} main\n"
    )
    (tmp_path / "apt.conf").write_text(f'Dir::Etc "{tmp_path}";\n')
    result = shell(f"_kiln_list_trixie '{tmp_path}'", APT_CONFIG=str(tmp_path / "apt.conf"))
    if release == "noble":
        assert result.returncode != 0
        assert "no mirror of Debian" in result.stderr
    else:
        assert (tmp_path / "trixie.list").read_text().endswith(" file:/mirror/ trixie main\n")


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")
def test_debian_13_has_every_package() -> None:
    """apt plans the install from Debian 13's lists, and downloads no package."""
    groups = re.findall(r"(?m)^    ([a-z-]+)\) echo ", (ROOT / "scripts/packages.sh").read_text())
    needs = [need for group in groups for need in shell(f"_kiln_group {group}").stdout.split()]
    packages = [need.partition("=")[0] for need in needs if ":" not in need]
    assert {"bazel-bootstrap", "wine"} <= set(packages)
    plan = "plan() { _kiln_private_apt install --simulate --no-install-recommends $1; }"
    result = shell(f"{plan}; _kiln_with_private_apt _kiln_list_trixie plan '{' '.join(packages)}'")
    assert result.returncode == 0, result.stderr
