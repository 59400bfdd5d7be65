"""Draws docs/images/performance.svg from the table in docs/performance.md."""

import math
import re
from html import escape
from pathlib import Path
from typing import NamedTuple

DOCS = Path(__file__).resolve().parent.parent / "docs"
CHART = DOCS / "images/performance.svg"
WIDTH, ROW_HEIGHT, TOP = 900, 22, 62
# Where 1 lies, and the distance to ten times any number.
ORIGIN, DECADE = 400, 140
STYLE = """
  text { font: 13px system-ui, sans-serif; fill: #1f2933 }
  .title { font-weight: 600; font-size: 15px } .note { fill: #52606d } .end { text-anchor: end }
  .tick { text-anchor: middle; fill: #52606d } .grid { stroke: #d9dfe5 }
  .met { fill: #2b7bba } .missed { fill: #d9822b } .target { stroke: #1f2933; stroke-width: 2 }
"""


class Bar(NamedTuple):
    work: str
    peer: str
    ratio: float
    target: float | None


def read_bars(page: str) -> list[Bar]:
    """The rows whose result is so many times as fast. An empty first cell repeats the last."""
    bars, work = [], ""
    for line in page.splitlines():
        cells = [cell.strip().replace("`", "") for cell in line.split("|")[1:-1]]
        if len(cells) != 7:
            continue
        work = cells[0] or work
        if result := re.match(r"([\d.,]+) times as fast", cells[5]):
            target = re.search(r"[\d.]+", cells[6])
            ratio = float(result[1].replace(",", ""))
            bars.append(Bar(work, cells[3], ratio, float(target[0]) if target else None))
    return bars


def place(ratio: float) -> int:
    return round(ORIGIN + DECADE * math.log10(ratio))


def draw_bar(bar: Bar, top: int) -> str:
    start, end = sorted((ORIGIN, place(bar.ratio)))
    target = place(bar.target or 1)
    kind = "met" if bar.ratio >= (bar.target or 1) else "missed"
    parts = [
        f'<text class="end" x="{ORIGIN - 18}" y="{top + 15}">{escape(bar.work)}'
        f' <tspan class="note">· {escape(bar.peer)}</tspan></text>',
        f'<rect class="{kind}" x="{start}" y="{top + 4}" width="{end - start}" height="14"/>',
        f'<text x="{max(end, target) + 6}" y="{top + 15}">{bar.ratio:,g}</text>',
    ]
    if bar.target:
        parts.append(f'<path class="target" d="M{target} {top + 1}v20"/>')
    return "".join(parts)


def draw(bars: list[Bar]) -> str:
    bottom = TOP + ROW_HEIGHT * len(bars)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 28}" role="img">',
        f'<style>{STYLE}</style><rect width="100%" height="100%" fill="#fff"/>',
        '<text class="title" x="16" y="24">How many times as fast Bergy is</text>',
        '<text class="note" x="16" y="44">The scale is logarithmic. A black mark is the target,'
        " and an orange bar misses it.</text>",
    ]
    for ratio in (1, 10, 100, 1000):
        lines.append(
            f'<path class="grid" d="M{place(ratio)} {TOP}V{bottom}"/>'
            f'<text class="tick" x="{place(ratio)}" y="{bottom + 18}">{ratio:,}</text>'
        )
    lines += [draw_bar(bar, TOP + ROW_HEIGHT * number) for number, bar in enumerate(bars)]
    return "\n".join([*lines, "</svg>\n"])


def current_chart() -> str:
    return draw(read_bars((DOCS / "performance.md").read_text()))


if __name__ == "__main__":
    CHART.write_text(current_chart())
