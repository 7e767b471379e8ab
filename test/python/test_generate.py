"""The generator, as its users meet it."""

import re
import shutil
import struct

import pytest
from conftest import ROOT, copy_checkout, edit, run
from hypothesis import given
from hypothesis import strategies as st

from kiln_kernels import ctext
from kiln_kernels.generate import files


def snapshot(root):
    return {p.relative_to(root): p.read_bytes() for p in (root / "gen").rglob("*") if p.is_file()}


@pytest.fixture
def checkout(tmp_path, kiln):
    root = copy_checkout(tmp_path, ["f32-vmul"])
    assert kiln("generate", "--root", root)[0] == 0
    return root


def test_restores_a_deleted_folder_exactly(tmp_path, kiln):
    root = copy_checkout(tmp_path, ["qu8-vmul"])
    kiln("generate", "--root", root)
    shutil.rmtree(root / "gen/qu8-vmul")
    kiln("generate", "--root", root)
    for checked_in in (ROOT / "gen/qu8-vmul").iterdir():
        assert (root / "gen/qu8-vmul" / checked_in.name).read_bytes() == checked_in.read_bytes()


def test_leaves_unchanged_files_alone(checkout, kiln):
    times = {path: path.stat().st_mtime_ns for path in (checkout / "gen").rglob("*")}
    assert "0 written, 0 removed" in kiln("generate", "--root", checkout)[1]
    assert times == {path: path.stat().st_mtime_ns for path in times}


def test_an_edit_renders_only_its_op_again(tmp_path, kiln, monkeypatch):
    root = copy_checkout(tmp_path, ["f32-vmul", "f64-vmul", "f32-vadd"])
    kiln("generate", "--root", root)
    rendered = []
    expand = files.expand_family
    monkeypatch.setattr(files, "expand_family", lambda *a: rendered.append(a[1].op) or expand(*a))
    for path, old, new, ops in [
        ("src/f32-vadd/spec.toml", '"y = a + b"', '"y = b + a"', ["f32-vadd"]),
        ("src/f32-vmul/spec.toml", '"y = a * b"', '"y = b * a"', ["f32-vmul", "f64-vmul"]),
        ("templates/isa/sse2.toml", "_loadu_$p", "_load_$p", ["f32-vadd", "f32-vmul", "f64-vmul"]),
    ]:
        edit(root / path, old, new)
        rendered.clear()
        kiln("generate", "--root", root)
        assert rendered == ops
        assert kiln("generate", "--check", "--root", root)[0] == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rank = 135", "rank = 130", "key 'rank': avx2 has it too"),
        ('group = "4"', "", "key 'dot.bytes.names.group': it is missing"),
        ("load_b = ", "load_c = ", "key 'dot.bytes.load_b': it is missing"),
    ],
)
def test_a_bad_isa_is_named(checkout, kiln, old, new, message):
    edit(checkout / "templates/isa/avxvnni.toml", old, new)
    status, printed = kiln("generate", "--root", checkout)
    assert (status, "avxvnni.toml" in printed) == (2, True)
    assert message in printed


def test_only_the_shapes_know_which_shape_a_family_has():
    package = ROOT / "scripts/kiln_kernels"
    assert len(list(package.glob("*.py"))) <= 12
    asking = re.compile(r"(Map|Row|Matmul|Vector)Shape|shapes\.(map|row|matmul)|shape *[=!]= ")
    for path in [*package.rglob("*.py"), *(ROOT / "templates").rglob("*.j2")]:
        assert path.parent.name == "shapes" or not asking.search(path.read_text()), path


def test_check_names_stale_and_orphaned_files_and_writes_nothing(checkout, kiln):
    clean = snapshot(checkout)
    edit(checkout / "gen/f32-vmul/f32-vmul-avx-x16.c", "_mul_", "_add_")
    (checkout / "gen/old-op").mkdir()
    (checkout / "gen/old-op/kernel.c").write_text("")
    dirty = snapshot(checkout)
    status, printed = kiln("generate", "--check", "--root", checkout)
    assert status == 1
    assert "stale: gen/f32-vmul/f32-vmul-avx-x16.c" in printed
    assert "orphaned: gen/old-op/kernel.c" in printed
    assert snapshot(checkout) == dirty
    kiln("generate", "--root", checkout)
    assert snapshot(checkout) == clean
    assert not (checkout / "gen/old-op").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 2", "version = 3", "key 'version': this Kiln reads version 1 or 2"),
        ("version = 2", "", "key 'version': it is missing"),
        ("inputs =", "imputs =", "key 'imputs': unknown key (did you mean 'inputs'?)"),
        ('"f32"', '"f16"', "key 'type': 'f16' is not one of"),
        ('"f32"', '"f8"', "key 'type': 'f8' is not one of"),
        ('"f32"', "32", "key 'type': expected a string"),
        ('"f32"', '"f32', "line 3"),
        ('"b"]', '"b); abort("]', "key 'inputs': 'b); abort(' is not a lower-case C identifier"),
        ('"b"]', '"a"]', "key 'inputs': the name 'a' is already taken"),
        ('"b"]', '"float"]', "key 'inputs': the name 'float' is reserved"),
        ("0.5 }", "-1 }", "key 'error.bound'"),
        ('"light"', '"quantized"', "key 'cost'"),
        ("cost =", "tiles = { avx = [999999] }\ncost =", "key 'tiles.avx': an unroll must be"),
        ("cost =", "tiles = { avx3 = [1] }\ncost =", "key 'tiles.avx3': unknown key"),
        ("cost =", "tiles = { scalar = [] }\ncost =", "every op needs a scalar kernel"),
        ("cost =", 'needs = ["f32-vmull"]\ncost =', "no such op (did you mean 'f32-vmul'?)"),
        ("cost =", 'extends = "../.."\ncost =', "key 'extends': no op is called"),
        ("cost =", 'drivers = ["../x"]\ncost =', "key 'drivers': the op's folder has no file"),
        ("b = -4, ", "", "key 'test.examples[0].b': it is missing"),
        ('"y = a * b"', '"z = a * b"', "spec.toml:5: the output 'y' is never set"),
        ('"y = a * b"', '"y = a *"', "spec.toml:5: "),
        ('"y = a * b"', '"z = a\\ny = sigmod(z)"', ":5: 'sigmod' is undefined (did you mean"),
        ('"y = a * b"', '"y = a * q"', ":5: 'q' is undefined"),
        ('"y = a * b"', '"y = muladd(a, b)"', ":5: muladd takes (a, b, c)"),
        ('"y = a * b"', '"y = a + (a < b)"', ":5: add needs a value of kind 'real', not mask"),
        ('"y = a * b"', '"y = a if a < b else b"', ":5: a vector is neither true nor false"),
        ('"y = a * b"', '"y = a * 1e39"', ":5: 1e+39 is not a finite f32"),
        ('"y = a * b"', '"y = a\\nreturn y"', ":5: expected 'name = expression'"),
    ],
)
def test_a_bad_spec_is_named_and_changes_nothing(checkout, kiln, old, new, message):
    before = snapshot(checkout)
    spec = checkout / "src/f32-vmul/spec.toml"
    edit(spec, old, new)
    status, printed = kiln("generate", "--root", checkout)
    assert status == 2
    assert str(spec) in printed
    assert message in printed
    assert snapshot(checkout) == before


def test_a_spec_as_windows_saves_it_gives_the_same_files(checkout, kiln):
    before = snapshot(checkout)
    spec = checkout / "src/f32-vmul/spec.toml"
    spec.write_bytes(b"\xef\xbb\xbf\r\n" + spec.read_bytes().replace(b"\n", b" \r\n\r\n"))
    assert kiln("generate", "--root", checkout)[0] == 0
    assert snapshot(checkout) == before


def test_a_new_op_needs_only_its_folder_and_its_text_stays_text(checkout, kiln):
    folder = checkout / "src/f32-vgate"
    folder.mkdir()
    (folder / "reference.c").write_text("")
    (folder / "spec.toml").write_text(
        "version = 1\nsummary = '''*/ {{ 1 / 0 }} ??/\n#error text \\'''\ntype = 'f32'\n"
        "inputs = ['a', 'b']\nscalars = ['c']\nformula = 'y = a * sigmoid(b) + c'\n"
        "cost = 'heavy'\nerror = { bound = 1e-5, unit = 'absolute' }\n"
    )
    assert kiln("generate", "--root", checkout)[0] == 0
    (checkout / "main.c").write_text(
        '#include "include/kiln.h"\n'
        "int main(void) { float a = 4, b = 0, y; kiln_f32_vgate(1, &a, &b, 3, &y); return y != 5; }"
    )
    sources = ["main.c", "gen/f32-vgate/f32-vgate-unity.c", "src/runtime/cpu.c"]
    run("cc", "-std=c99", "-Wall", "-Werror", *sources, cwd=checkout)
    run(checkout / "a.out")


@given(st.floats(width=32, allow_nan=False, allow_infinity=False))
def test_f32_literals_read_back(value):
    text = ctext.literal(value, "f32")
    assert struct.pack("f", float(text.removesuffix("f"))) == struct.pack("f", value)


@given(st.text(alphabet=st.sampled_from("ab \\\n\r\t?/*#\0\u2028")))
def test_no_text_escapes_a_comment(text):
    for line in filter(None, re.split(r"[\r\n]", ctext.comment(text))):
        assert line.startswith("//")
        assert not line.rstrip().endswith(("\\", "??/"))


@given(st.lists(st.sampled_from(["f(", ")", "x, ", "name = ", '"a, b"', "long_name" * 3])))
def test_wrapping_changes_only_white_space(pieces):
    line = "".join(pieces)
    wrapped = ctext.wrap_lines(line)
    assert wrapped.split() == line.split()
    assert wrapped.count('"a, b"') == line.count('"a, b"')
