"""Nothing that was released may go. See docs/guarantees.md."""

from pathlib import Path

import pytest

from support import surface
from support.server import Server


def released(name):
    lines = (Path(__file__).parent / f"surface/{name}.txt").read_text().splitlines()
    assert len(lines) > 20
    return lines


def test_every_released_python_name_and_argument_remains():
    assert sorted(set(released("python")) - surface.python_surface()) == []


def test_every_released_command_and_option_remains():
    assert sorted(set(released("command")) - surface.command_surface()) == []


def test_every_released_route_remains(bergy):
    assert sorted(set(released("routes")) - surface.route_surface(Server(bergy))) == []


def test_every_released_cpp_call_and_member_compiles():
    assert surface.broken_cpp_facts(released("cpp")) == []


def test_a_cpp_break_is_noticed():
    kept = "class bergy::Table | void | some<Table&>().refresh()"
    broken = [
        "class bergy::Table | void | some<Table&>().gone()",
        "class bergy::Table | int | some<Table&>().refresh()",
        "namespace bergy | Table | open_table()",
    ]
    assert surface.broken_cpp_facts([kept, *broken]) == broken


@pytest.mark.parametrize(
    ("changed", "is_break"),
    [
        (lambda a, b=1, c=2: None, False),
        (lambda a=0, b=1: None, False),
        (lambda a, c=2, b=1: None, True),
        (lambda a, b=2: None, True),
        (lambda a, b=1, *, c: None, True),
    ],
)
def test_a_python_break_is_told_from_an_addition(changed, is_break):
    before = set(surface.python_facts("f", lambda a, b=1: None))
    assert bool(before - set(surface.python_facts("f", changed))) == is_break
