"""Completion in Zsh and fish."""

import subprocess

import pytest

from support.command import PATIENCE_SECONDS
from support.completion import ODD, TYPED, furnish
from support.terminal import CTRL_U, Terminal


@pytest.fixture
def zsh(bergy):
    furnish(bergy)
    shell = Terminal(bergy, "env", "PS1=> ", "zsh", "--no-rcs", "--no-prompt-sp", width=120)
    shell.wait_for(">$")
    setup = "bindkey -e; ZLE_REMOVE_SUFFIX_CHARS=; autoload compinit; compinit -u -D"
    shell.exchange(f"{setup}; source <(bergy completion zsh)\r", r"\n>$")
    return shell


def test_zsh_completes_as_the_user_types(zsh):
    for keys, expected in TYPED.items():
        assert zsh.exchange(f"bergy {keys}%", "%").rstrip(" %") == f"> bergy {expected}"
        zsh.exchange(CTRL_U, r"^>$")


def test_zsh_describes_its_choices(zsh):
    assert "Print a table's rows" in zsh.exchange("bergy s\t", "Run SQL statements")


def test_a_tables_name_stays_text_in_zsh(bergy, zsh):
    assert "format-version" in zsh.exchange("bergy describe sales.o\t\r", r"\n>$")
    assert not (bergy.folder / "ran").exists()


def test_fish_offers_words_and_files(bergy):
    furnish(bergy)
    for line, expected in {
        "desc": ["describe"],
        "scan sa": [f"sales.{ODD}", "sales.returns"],
        "scan orders --select id,t": ["id,total"],
        "ls --format=cs": ["--format=csv"],
        "sql -f scr": ["script.sql"],
        "sql --file=scr": ["--file=script.sql"],
        "scan --warehouse oth": ["other lake/"],
        "scan --warehouse 'other lake' e": ["elsewhere"],
        "scan orders --limit ": [],
    }.items():
        script = "bergy completion fish | source; complete --do-complete $argv[1]"
        output = subprocess.check_output(
            ["fish", "--command", script, f"bergy {line}"],
            cwd=bergy.folder,
            env=bergy.environment,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        assert sorted(row.partition("\t")[0] for row in output.splitlines()) == expected
    assert not (bergy.folder / "ran").exists()
