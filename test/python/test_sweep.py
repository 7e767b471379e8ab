"""The recorded sweeps must be of today's maths."""

from conftest import ROOT, copy_checkout, edit

from kiln_kernels.library import Library
from kiln_kernels.ops.spec import load_ops
from kiln_kernels.project.fingerprint import fingerprint, is_sweepable


def unswept(root):
    library = Library(root)
    families = [family for op in load_ops(library) for family in op.families]
    swept = [family for family in families if is_sweepable(family)]
    assert swept
    return [family.name for family in swept if family.sweep.maths != fingerprint(library, family)]


def test_every_function_was_swept_since_its_maths_changed():
    assert unswept(ROOT) == [], "Run scripts/maths/sweep.sh --record on these."


def test_a_changed_threshold_is_noticed_but_not_a_comment(tmp_path):
    root = copy_checkout(tmp_path, ["f32-vexp", "f32-vtanh"])
    edit(root / "templates/math/constants.toml", "= -87.33654", "= -87.33653")
    edit(root / "templates/math/tanh_ratio.j2", "nothing cancels", "all is well")
    assert unswept(root) == ["f32-vexp"]
