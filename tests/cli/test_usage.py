import re

import pytest

COMMANDS = [
    "sql",
    "scan",
    "plan",
    "ls",
    "describe",
    "history",
    "changes",
    "maintain",
    "check",
    "serve",
]


def test_help_lists_every_command_and_the_exit_codes(bergy):
    text = bergy.text("--help")
    assert all(re.search(rf"^  {command} ", text, re.MULTILINE) for command in COMMANDS)
    assert "3 conflict" in text


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_the_global_options_and_an_example(bergy, command):
    text = bergy.text(command, "--help")
    assert f"Usage: bergy {command}" in text
    assert "--warehouse" in text
    assert f"\n  bergy {command}" in text


def test_version_is_one_line(bergy):
    assert re.fullmatch(r"bergy \d+\.\d+\.\d+\n", bergy.text("--version"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no command"),
        (["scna", "t"], "Did you mean 'scan'?"),
        (["scan"], "TABLE"),
        (["scan", "t", "u"], "unexpected argument 'u'"),
        (["scan", "t", "--wher", "id = 1"], "Did you mean '--where'?"),
        (["scan", "t", "--where"], "--where"),
        (["scan", "t", "--limit", "-1"], "--limit must be a whole number"),
        (["scan", "t", "--select", "a,,b"], "empty name"),
        (["sql", "SELECT 1", "-f", "script.sql"], "excludes"),
        (["ls", "--format", "xml"], "not 'xml'"),
        (["ls", "--threads", "0"], "--threads"),
        (["ls", "--memory", "lots"], "'lots' is not a size"),
        (["ls", "-P", "key"], "KEY=VALUE"),
    ],
)
def test_wrong_usage_exits_with_2_and_touches_nothing(bergy, arguments, message):
    output, errors = bergy.run(*arguments, code=2)
    assert message in errors
    assert output == b""
    assert list(bergy.folder.iterdir()) == []


def test_a_misspelt_option_does_not_repeat_its_value(bergy):
    assert "hunter2" not in bergy.error("ls", "--tokn=hunter2", code=2)


def test_global_options_go_before_or_after_the_command(bergy):
    options = ["--warehouse", "lake", "--format", "csv", "--threads", "1", "--memory", "256MB"]
    bergy.run(*options, "-P", "a=1", "sql", "-P", "b=2", "CREATE TABLE t AS SELECT 1 AS id")
    assert bergy.text(*options, "scan", "t") == "id\n1\n"
    assert bergy.text("scan", *options, "t") == "id\n1\n"
    assert bergy.text("scan", "t", *options) == "id\n1\n"
    assert [path.name for path in bergy.folder.iterdir()] == ["lake"]


def test_the_environment_names_the_warehouse_unless_an_option_does(bergy):
    bergy.environment["BERGY_WAREHOUSE"] = "lake"
    bergy.sql("CREATE TABLE t (id INT)")
    assert (bergy.folder / "lake/catalog.db").exists()
    assert "'default.t'" in bergy.error("scan", "t", "--warehouse", "elsewhere")


def test_a_catalog_is_named_by_uri_or_in_the_environment(bergy):
    uri = f"sqlite:{bergy.folder}/other.db"
    bergy.run("--catalog", uri, "sql", "CREATE TABLE t AS SELECT 1 AS id")
    bergy.error("scan", "t")
    bergy.environment["BERGY_CATALOG"] = uri
    assert bergy.scan("t") == [{"id": 1}]


def test_a_table_may_have_the_name_of_a_command(bergy):
    bergy.sql("CREATE TABLE history AS SELECT 1 AS id")
    assert bergy.scan("history") == [{"id": 1}]


def test_reading_creates_nothing(bergy):
    bergy.run("ls")
    bergy.run("sql", "SELECT 1")
    bergy.error("scan", "t")
    assert list(bergy.folder.iterdir()) == []


def test_no_library_is_loaded_from_the_current_folder(bergy):
    (bergy.folder / "libm.so.6").write_text("someone's download")
    assert bergy.sql("SELECT 1 AS one") == [{"one": 1}]
