"""Rows for people: in a terminal, and in a notebook."""

import unicodedata
from collections.abc import Sequence
from html import escape
from typing import TypeAlias

Columns: TypeAlias = list[tuple[str, Sequence[str | None]]]

ROWS_SHOWN = 10
_LONGEST_CELL = 60


def as_text(columns: Columns, title: str = "", footer: str = "") -> str:
    padded = []
    for name, cells in columns:
        texts = [_shorten(name), *map(_shorten, cells)]
        width = max(map(_width, texts))
        texts.insert(1, "-" * width)
        padded.append([text + " " * (width - _width(text)) for text in texts])
    lines = ["  ".join(line).rstrip() for line in zip(*padded, strict=True)]
    return "\n".join([*filter(None, [title]), *lines, *filter(None, [footer])])


def as_html(columns: Columns, title: str = "", footer: str = "") -> str:
    header = "".join(f"<th>{escape(_shorten(name))}</th>" for name, _ in columns)
    rows = zip(*(cells for _, cells in columns), strict=True)
    body = "".join(f"<tr>{''.join(map(_html_cell, row))}</tr>" for row in rows)
    # Without these classes, a notebook reads text between two dollar signs as a formula.
    return "".join(
        [
            '<div class="bergy tex2jax_ignore mathjax_ignore">',
            f"<p><strong>{escape(title)}</strong></p>" if title else "",
            f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>",
            f"<p><small>{escape(footer)}</small></p>" if footer else "",
            "</div>",
        ]
    )


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _html_cell(cell: str | None) -> str:
    return "<td><em>null</em></td>" if cell is None else f"<td>{escape(_shorten(cell))}</td>"


def _shorten(cell: str | None) -> str:
    if cell is None:
        return "null"
    if len(cell) > _LONGEST_CELL:
        cell = cell[: _LONGEST_CELL - 1] + "…"
    return "".join(
        ascii(each)[1:-1] if unicodedata.category(each) in ("Cc", "Cs") else each for each in cell
    )


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
    )
