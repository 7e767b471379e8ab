"""The guide's commands, and the self-test in a browser."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT, environment, run

GUIDE = (ROOT / "docs/web.md").read_text()
KILN = ROOT / "scripts/kiln"
PROBE = ROOT / "examples/web/relaxed-simd.mjs"


def block(section, language):
    text = GUIDE.partition(f"\n## {section}\n")[2]
    return re.search(rf"(?ms)^```{language}\n(.*?)^```$", text)[1]


def claim(script):
    return re.search(r"// ([\d.]+)\n$", script)[1]


def call_in(browser, address, script):
    """Gives the value of a promise, in a page at that address."""
    browser.get(address)
    return browser.execute_async_script(
        f"({script}).then(arguments[0], e => arguments[0](`${{e}}`))"
    )


@pytest.fixture(scope="module")
def guide_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    names = f'kiln() {{ "{KILN}" "$@"; }}; clang() {{ clang-19 "$@"; }}\n'
    run("bash", "-ec", names + block("With Clang alone", "sh"), cwd=folder)
    shutil.copy(PROBE, folder)
    (folder / "main.mjs").write_text(block("With Clang alone", "js"))
    return folder


def test_a_copy_for_wasm_has_no_other_cpus_kernels(guide_folder):
    source = (guide_folder / "kiln.c").read_text()
    assert set(re.findall(r"_ukernel__([a-z\d]+)", source)) == {"scalar", "wasmsimd", "wasmrelaxed"}
    assert not re.search(r"_mm\d*_\w+\(|\bv\w+q_[fsu]\d+\(|__riscv_v\w+\(|\bsv\w+_x\(", source)


def test_the_guides_script_runs_on_clangs_modules(browser, serve, guide_folder):
    script = "new Promise((log, fail) => { console.log = log; import('./main.mjs').catch(fail); })"
    assert str(call_in(browser, serve(guide_folder), script)) == claim(
        block("With Clang alone", "js")
    )


@pytest.fixture(scope="module")
def selftests(tmp_path_factory):
    folder = tmp_path_factory.mktemp("selftest")
    run(KILN, "vendor", "--all", "--isa=wasmsimd,wasmrelaxed", "--selftest", "-o", folder)
    command = "clang-19 --target=wasm32-wasi -O2 -msimd128 kiln.c kiln_selftest.c"
    command += " -Wl,-z,stack-size=1048576"
    flags = (["-o", "plain.wasm"], ["-mrelaxed-simd", "-o", "relaxed.wasm"])
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda own: run(*command.split(), *own, cwd=folder), flags))
    for file in (PROBE, ROOT / "test/web/selftest.mjs"):
        shutil.copy(file, folder)
    return folder


def test_the_selftest_passes_in_a_browser(browser, serve, selftests):
    printed = call_in(
        browser, serve(selftests), "import('./selftest.mjs').then(m => m.runSelftest())"
    )
    assert int(re.search(r"(\d+) passed, 0 failed\n$", printed)[1]) > 100, printed
    assert browser.name == "firefox" or "kiln_linear_q4_0_ukernel__wasmrelaxed" in printed


@pytest.mark.full
def test_the_guides_script_runs_on_emscriptens_module(guide_folder):
    env, script = environment("emscripten", "emscripten=4.0.9"), block("With Emscripten", "js")
    run("bash", "-ec", block("With Emscripten", "sh"), cwd=guide_folder, env=env)
    (guide_folder / "other.mjs").write_text(script)
    assert run("node", "other.mjs", cwd=guide_folder, env=env).stdout == f"{claim(script)}\n"


@pytest.mark.full
def test_emscriptens_threads_share_a_product(guide_folder):
    options = {"cwd": guide_folder, "env": environment("emscripten", "emscripten=4.0.9")}
    run("emcc", "-O2", "-msimd128", "-pthread", "-c", "kiln.c", "-o", "shared.o", **options)
    link = ["-pthread", "-sPROXY_TO_PTHREAD", "-sEXIT_RUNTIME", "-o", "threads.js"]
    run("emcc", f"-I{ROOT}", ROOT / "test/web/threads.c", "shared.o", *link, **options)
    assert run("node", "threads.js", **options).stdout == "shared 1, same 1\n"
