"""Shell completion."""

import re

import pytest

from support.command import Bergy
from support.completion import TYPED, furnish
from support.terminal import CTRL_U, Terminal


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    with Bergy(tmp_path_factory.mktemp("completion")) as bergy:
        furnish(bergy)
        yield bergy


def suggestions(bergy, line):
    return [row.partition("\t")[0] for row in bergy.text("__complete", line).splitlines()[1:]]


def test_the_commands_and_options_are_those_of_the_help(bergy):
    commands = re.findall(r"^  (\w+) ", bergy.text("--help").split("COMMANDS:")[1], re.MULTILINE)
    assert suggestions(bergy, "bergy ") == commands
    for command in commands:
        documented = re.findall(
            r"^ +(?:-\w, +)?(--[\w-]+)", bergy.text(command, "-h"), re.MULTILINE
        )
        assert set(suggestions(bergy, f"bergy {command} --")) == {*documented, "--version"}
    assert list(bergy.folder.iterdir()) == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("scan t --format ", ["table", "csv", "json", "jsonl", "parquet", "arrow"]),
        ("serve --log-level ", ["debug", "info", "warning", "error"]),
        ("completion ", ["bash", "zsh", "fish"]),
        ("admin add-", ["add-principal", "add-role"]),
        ("ls ", ["default", "sales"]),
        ("describe default.", ["default.orders"]),
        ("--threads 2 plan --summary --where 'id = 1' o", ["orders"]),
        ("scan orders --as-of ", ["audited", "main"]),
        ("scan orders --limit ", []),
        ("scan --catalog ./absent ", []),
        ("scan missing --select ", []),
    ],
)
def test_values_are_suggested_by_their_kind(lake, line, expected):
    assert suggestions(lake, f"bergy {line}") == expected


def test_an_unknown_shell_is_refused(bergy):
    assert "bash, zsh or fish" in bergy.error("completion", "tcsh", code=2)


@pytest.fixture
def bash(lake):
    shell = Terminal(lake, "env", "PS1=> ", "bash", "--norc", width=120)
    shell.wait_for(">$")
    shell.exchange("source <(bergy completion bash)\r", r"\n>$")
    return shell


def test_bash_completes_as_the_user_types(bash):
    for keys, expected in TYPED.items():
        assert bash.exchange(f"bergy {keys}%", "%").rstrip(" %") == f"> bergy {expected}"
        bash.exchange(CTRL_U, "^>$")


def test_a_tables_name_stays_text_in_bash(lake, bash):
    shown = bash.exchange("bergy describe sales.o\t\r", r"\n>$")
    assert "format-version" in shown
    assert not (lake.folder / "ran").exists()
