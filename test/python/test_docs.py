"""The docs' examples work, their links lead somewhere, and they stay short."""

import re
from decimal import Decimal
from pathlib import Path

import pytest
from conftest import ROOT, STRICT, kiln_ops, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# `// y: 1, 2` in an example says what `y` holds there.
CLAIM = re.compile(r"(?m)^// ([\w\[\]]+): ((?:-?(?:\d[\w.+-]*|inf|nan)(?:, |$))+)")
MOST_HAND_WRITTEN_WORDS = 24_000
HEADERS = "".join(f"#include <{name}.h>\n" for name in ("math", "stdio", "stdlib"))


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)


def check_examples(examples, copy, header, folder):
    """Compiles C statements, by name, into one program, and holds them to what they claim."""
    claims = []

    def printing(name, match):
        values = match[2].split(", ")
        claims.extend((name, match[1], value) for value in values)
        places = [f"({match[1]})[{i}]" for i in range(len(values))] if values[1:] else []
        # A single value may be an array of one, or a plain variable.
        is_array = re.search(rf"\b{re.escape(match[1])}\[1\];", examples[name])
        places = places or [f"{match[1]}[0]" if is_array else match[1]]
        return "".join(f'printf("%.17g\\n", (double){place});' for place in places)

    source = f'{HEADERS}#include "{header}.h"\nint main(void) {{\n'
    for name, code in examples.items():
        assert CLAIM.search(code), f"the example of {name} states no result"
        checked = CLAIM.sub(lambda match, name=name: printing(name, match), code)
        source += f'#line 1 "example of {name}"\n{{\n{checked}}}\n'
    (folder / "main.c").write_text(source + "}\n")
    run("cc", "-std=c99", *STRICT, f"-I{copy}", "main.c", copy / f"{header}.c", cwd=folder)
    printed = run(folder / "a.out").stdout.split()
    for (name, variable, claimed), found in zip(claims, printed, strict=True):
        assert float(found) == to_its_digits(claimed), f"{variable}, in the example of {name}"


def to_its_digits(text):
    if text.startswith("0x"):
        return int(text, 16)
    exponent = Decimal(text).as_tuple().exponent
    last_digit = 10.0**exponent if "." in text else 0
    return pytest.approx(float(text), rel=2e-6, abs=last_digit, nan_ok=True)


def test_every_op_has_an_example_that_gives_what_it_says(vendored, tmp_path):
    page = (ROOT / "docs/reference.md").read_text()
    sections = dict(re.findall(r"(?ms)^### (\S+)$(.*?)(?=^##|\Z)", page))
    # Dot kernels and formats of weights have no function of their own.
    without_api = "-gemm-dot$|^linear-|^f32-small-|^conv-floats$"
    assert sections.keys() == {op for op in kiln_ops() if not re.search(without_api, op)}
    examples = {}
    for name, text in sections.items():
        declarations, *example = blocks(text, "c")
        assert example, f"{name} needs an example.inc, or test.examples in its spec"
        calls = re.findall(r"kiln_\w+\(", example[0])
        has_functions = "(" in re.sub("//.*", "", declarations)
        assert not has_functions or any(call in declarations for call in calls), name
        examples[name] = example[0]
    check_examples(examples, vendored("--all --isa scalar"), "kiln", tmp_path)


def test_the_row_op_of_the_guide_passes_and_vendors(kiln, tmp_path, monkeypatch):
    page = (ROOT / "docs/your-own-op.md").read_text()
    guide = page.partition("\n## A row op\n")[2].partition("\n## ")[0]
    monkeypatch.chdir(tmp_path)
    start, *rest = (line.split()[1:] for line in re.findall(r"(?m)^kiln [^#\n]+", guide))
    assert kiln(*start)[0] == 0
    files = re.findall(r"(?ms)^`([\w.]+)`[^\n]*\n\n```\w*\n(.*?)^```$", guide)
    assert {name for name, _ in files} == {path.name for path in Path(start[-1]).iterdir()}
    for name, text in files:
        Path(start[-1], name).write_text(text)
    assert [command[0] for command in rest] == ["test", "vendor"]
    for command in rest:
        status, printed = kiln(*command)
        assert status == 0, printed
    check_examples({start[-1]: blocks(guide, "c")[-1]}, Path(rest[-1][-1]), "my", tmp_path)


LONG_SUM = """
#include <math.h>
#include <stdio.h>
#include <string.h>
#include "kiln.h"
enum {{ m = 2, n = 3, k = 65536 }};
static float a[m * k], b[k * n], c[m * n], part[m * n];
static void print_errors(void) {{
  for (int i = 0; i < m * n; i++) printf("%g ", fabs(c[i] / (k * (double)0.1f) - 1));
  puts("");
}}
int main(void) {{
  for (int i = 0; i < m * k; i++) a[i] = 0.1f;
  for (int i = 0; i < k * n; i++) b[i] = 1;
  kiln_f32_gemm(m, n, k, a, k, b, n, c, n, NULL);
  print_errors();
  {recipe}
  print_errors();
}}
"""


def test_splitting_a_long_sum_gives_the_documented_errors(vendored, tmp_path):
    page = (ROOT / "docs/gemm.md").read_text()
    found = re.search(r"off by (\S+) of their sum.*off by (\S+)\. .*\n\n```c\n([^`]+)```", page)
    assert found, "docs/gemm.md must say how to split k"
    (tmp_path / "main.c").write_text(LONG_SUM.format(recipe=found[3]))
    copy = vendored("f32-gemm f32-vadd --isa sse2")
    run("cc", *STRICT, f"-I{copy}", "main.c", copy / "kiln.c", "-lm", cwd=tmp_path)
    lines = run(tmp_path / "a.out").stdout.splitlines()
    for line, stated in zip(lines, found.group(1, 2), strict=True):
        assert list(map(float, line.split())) == pytest.approx([float(stated)] * 6, rel=0.05)


def test_the_guide_to_isas_quotes_the_real_files():
    files = "".join(path.read_text() for path in ROOT.glob("templates/isa/*.toml"))
    files += (ROOT / "src/i8-gemm/spec.toml").read_text()
    quoted = "".join(blocks((ROOT / "docs/adding-an-isa.md").read_text(), "toml"))
    assert set(quoted.splitlines()) <= set(files.splitlines())


def test_the_readme_shows_the_quick_start_that_ci_runs(tmp_path):
    start = (ROOT / "README.md").read_text().partition("\n## Quick start\n")[2]
    commands, calls = blocks(start, "sh")[0], blocks(start, "c")[0]
    assert commands in (ROOT / "scripts/quickstart.sh").read_text()
    program = (ROOT / "examples/vendored/layers.c").read_text()
    assert all(call in program for call in calls.splitlines())
    script = commands.replace("build/layers", str(tmp_path)).replace("-O2", "-DMY_WITHOUT_AVX")
    assert run("sh", "-ec", script, cwd=ROOT).stdout.splitlines()[-4:] == [
        "Linear layer: 140 -20",
        "Attention: 2 4 4 6",
        "Convolution: 3 0 5 0",
        "Sigmoid: 0.2689 0.5 0.7311",
    ]


def test_the_hand_written_pages_stay_short():
    """Words are counted as by `wc -w`."""
    texts = [page.read_text() for page in ROOT.glob("docs/**/*.md")]
    words = sum(len(text.split()) for text in texts if not text.startswith("<!-- Generated"))
    assert words <= MOST_HAND_WRITTEN_WORDS


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"(?ms)^```.*?^```$|`[^`\n]*`", "", page.read_text())
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            anchors = {re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings}
            assert anchor in anchors, f"{file}#{anchor}"
