"""The speed page and the README's table say what the recorded runs say."""

from conftest import ROOT

from scoreboard import report
from scoreboard.headlines import HEADLINES, headlines
from scoreboard.results import Board, Entrant, Run, Score, read_boards

STALE = "Run scripts/scoreboard.sh --publish"


def run_of(group, section, *entrants):
    score = Score("AVX2", section, "a job", 0, 0, [Entrant(*each) for each in entrants])
    return Run(group, "2001-02-03", "abc1234", 1, 0.1, {"onnxruntime": "1.2"}, [score], [])


def test_the_speed_page_is_that_of_the_recorded_runs():
    page = report.page(read_boards(ROOT / "docs/scores"))
    assert (ROOT / "docs/speed.md").read_text() == page, STALE


def test_the_readme_has_the_recorded_figures_in_at_most_eight_rows():
    table = headlines(read_boards(ROOT / "docs/scores"))
    assert f"<!-- speed -->\n{table}\n<!-- end -->" in (ROOT / "README.md").read_text(), STALE
    assert len(HEADLINES) <= 8


def test_recording_a_group_replaces_only_that_group_of_that_cpu(tmp_path):
    old, new = (run_of("a", "Any", ("Kiln", ns, True)) for ns in (1, 2))
    other = run_of("b", "Any", ("Kiln", 3, True))
    Board("First CPU", {"a": old, "b": other}).merge_into(tmp_path)
    Board("Second CPU", {"a": old}).merge_into(tmp_path)
    Board("First CPU", {"a": new}).merge_into(tmp_path)
    assert {board.cpu: board.runs for board in read_boards(tmp_path)} == {
        "First CPU": {"a": new, "b": other},
        "Second CPU": {"a": old},
    }


def test_a_figure_is_against_the_fastest_correct_peer_and_names_its_version():
    peers = [("wrong", 50, False), ("slow", 900, True), ("onnxruntime, a graph", 250, None)]
    run = run_of("recurrent", "Whole models", ("Kiln", 100, True), *peers)
    page = report.page([Board("Some CPU", {run.group: run})])
    assert "| a job | 100 ns | onnxruntime, a graph | 250 ns | 2.50 |" in page
    assert "On Some CPU, 2001-02-03, at commit abc1234, with onnxruntime 1.2." in page
