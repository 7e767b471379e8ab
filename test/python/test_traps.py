"""Behaviour that cannot change without a break, so the header and the docs must warn of it."""

import re

import pytest
from conftest import ROOT, STRICT, run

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


@pytest.mark.parametrize(
    ("page", "terms"),
    [
        ("gemm", ["Ignored unless", "KILN_GEMM_CLAMP"]),
        ("api", ["threads", "caller's floating-point mode"]),
        ("api", ["round to nearest", "exceptions masked"]),
        ("recurrent", ["GRU", "KILN_GATES_IFGO", "KILN_GATES_ZRN"]),
        ("recurrent", ["cell.flags", "direction", "KILN_FAST"]),
        ("recurrent", ["reset_after", "TensorFlow 1", "KILN_GRU_RESET_BEFORE"]),
        ("real-time", ["batch", "workspace", "faster"]),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_the_header_and_the_manual_both_warn(page, terms, vendored):
    """One comment and one paragraph must each bring the trap's terms together."""
    header = (vendored("lstm-layer gru-layer") / "kiln.h").read_text()
    for text in re.sub(r"\n *//", "", header), (ROOT / f"docs/{page}.md").read_text():
        assert any(all(term in line for term in terms) for line in text.splitlines())
