"""The verdicts of scripts/race_release.sh, from made-up times."""

import pytest

import race_release


@pytest.mark.parametrize(
    ("races", "faults"),
    [
        (["100 102 1"] * 3, []),
        (["100 104 1"] * 3, ["SLOWER"]),
        # One side was once lucky, then the other; or the machine slowed both.
        (["80 100 1", "100 100 1", "200 200 1"], []),
        (["100 80 1", "100 105 1", "200 210 1"], ["SLOWER"]),
        (["100 90 1", "100 90 0", "100 90 1"], ["BITS"]),
    ],
)
def test_a_job_is_judged_on_all_its_layouts(races, faults):
    results = {}
    for race in races:
        race_release.record(results, "avx2", "\t".join(["f32-vmul (n=7)", *race.split()]))
    assert results["avx2", "f32-vmul (n=7)"].faults == faults
    assert f"{len(faults)} of 1 races" in race_release.report("0.1.0", ["avx2"], results)
