import runpy

from support.command import ROOT


def test_the_chart_shows_the_table_of_results():
    chart = runpy.run_path(ROOT / "bench/chart.py")
    assert len(chart["read_bars"]((ROOT / "docs/performance.md").read_text())) > 10
    assert chart["CHART"].read_text() == chart["current_chart"](), "run bench/chart.py"
