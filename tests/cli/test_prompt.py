"""`bergy sql` on a terminal."""

import re
import signal
import stat

import pytest

from support.command import PATIENCE_SECONDS
from support.terminal import (
    BACKSPACE,
    CTRL_C,
    CTRL_D,
    CTRL_R,
    CTRL_Z,
    DOWN,
    END,
    HOME,
    LEFT,
    UP,
    Terminal,
    pasted,
    width_of,
)

READY = r"\nbergy\*?>$"
ENDLESS = "SELECT max(hash(i)) FROM range(1e15::BIGINT) r(i);"


class Prompt(Terminal):
    def __init__(self, bergy, *options, **settings):
        super().__init__(bergy, "bergy", "sql", *options, **settings)
        self.wait_for(READY)

    def enter(self, keys):
        """What the screen gains until the next prompt."""
        return self.exchange(keys + "\r", READY)

    def go_on(self, keys):
        return self.exchange(keys + "\r", r"\n  \.\.\.>$")

    def table(self, query):
        """The lines between the statement and its count of rows."""
        return self.enter(query).split(";\n", 1)[1].splitlines()[:-2]

    def leave(self):
        self.type(CTRL_D)
        assert self.process.wait(PATIENCE_SECONDS) == 0


@pytest.fixture
def prompt(bergy):
    return Prompt(bergy)


@pytest.fixture
def history(bergy):
    return bergy.folder / ".local/state/bergy/history"


def test_each_statement_is_timed(prompt):
    shown = prompt.enter(
        "CREATE TABLE t AS FROM range(3); FROM t WHERE range > 0; SET threads = 1;"
    )
    assert len(re.findall(r"\([\d.]+ m?s\)\n", shown)) == 3
    assert "\n2 rows (" in shown


def test_an_error_ends_only_its_statement(prompt):
    assert re.search(r"error: .*missing", prompt.enter("FROM missing;"))
    assert "42" in prompt.enter("SELECT 6 * 7 AS a;")


@pytest.mark.parametrize("word", ["exit", "QUIT;", r"\q"])
def test_leaving_rolls_back_an_open_transaction(bergy, prompt, word):
    prompt.enter("CREATE TABLE t (id INT); BEGIN; INSERT INTO t VALUES (1);")
    prompt.exchange(f"{word}\r", "Rolled back")
    assert prompt.process.wait(PATIENCE_SECONDS) == 0
    assert bergy.scan("t") == []


def test_help_names_the_keys(prompt):
    assert "Ctrl-R" in prompt.enter("help")


def test_a_statement_goes_on_until_a_semicolon_outside_its_strings(prompt):
    prompt.go_on("SELECT 'a;")
    prompt.go_on("b' AS text -- not yet;")
    assert "\na;\\nb\n" in prompt.enter(";")


def test_an_earlier_line_can_be_corrected(prompt):
    start = prompt.screen.row
    prompt.go_on("SELECT 11")
    prompt.go_on("+ 200")
    prompt.enter(f"AS a;{UP}{UP}{END}{BACKSPACE}2{DOWN}0")
    assert prompt.text(start).startswith("bergy> SELECT 12\n+ 2000\nAS a;\n   a\n----\n2012\n")


def test_what_is_typed_outlasts_a_walk_through_the_history(prompt):
    prompt.enter("SELECT 1;")
    shown = prompt.enter(f"6 * 7{DOWN}{UP}{UP}{DOWN} AS a;{DOWN}{HOME}SELECT ")
    assert shown.startswith("bergy> SELECT 6 * 7 AS a;\n a\n--\n42\n")


def test_backspace_joins_a_line_to_the_one_before(prompt):
    start = prompt.screen.row
    prompt.go_on("SELECT 1")
    prompt.enter(f"{BACKSPACE}2 AS a;")
    assert prompt.text(start).startswith("bergy> SELECT 12 AS a;\n a\n--\n12\n")


def test_pasted_text_keeps_its_tabs_and_waits_for_enter(prompt):
    shown = prompt.exchange(pasted("SELECT 'sel\tx' AS a;\r\nSELECT\t6 * 7 AS b;"), "AS b;$")
    assert "row" not in shown
    shown = prompt.enter("")
    assert "\nsel\\tx\n" in shown
    assert "\n42\n" in shown


def test_a_paste_may_be_long(prompt):
    prompt.type("\x1b[200~SELECT list_sum([0")
    for _ in range(20):
        prompt.type(", length('가나다라마바사아자차')" * 40)
    assert "\n8000\n" in prompt.enter("]) AS n;\x1b[201~")


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_wide_characters_are_edited_whole(bergy, locale):
    bergy.environment["LC_ALL"] = locale
    shown = Prompt(bergy).enter(f"SELECT '서울東京é' AS a;{LEFT * 10}{BACKSPACE}초시 ")
    assert shown.startswith("bergy> SELECT '서초시 東京é' AS a;\na\n------------\n서초시 東京é\n")


def test_a_wide_line_that_wraps_can_be_edited(bergy):
    prompt = Prompt(bergy, width=30)
    typed = prompt.enter(f"SELECT '{'가나다라마' * 4}' AS a;{LEFT * 27}x").split(";")[0]
    assert typed.replace("\n", "") == f"bergy> SELECT 'x{'가나다라마' * 4}' AS a"


def test_the_history_outlasts_the_session_in_a_private_file(bergy, prompt, history):
    prompt.go_on("SELECT '서울\\n' AS a,")
    prompt.enter("6 * 7 AS b;")
    prompt.enter("SELECT 1;")
    prompt.leave()
    assert stat.S_IMODE(history.stat().st_mode) == 0o600
    again = Prompt(bergy)
    assert "서울\\n | 42" in again.enter(UP + UP)
    assert "\n1 row" in again.enter(f"{CTRL_R}ECT 1")


def test_two_sessions_lose_none_of_each_others_history(bergy, history):
    first, second = Prompt(bergy), Prompt(bergy)
    for number, prompt in enumerate([first, second, first]):
        prompt.enter(f"SELECT {number};")
    assert history.read_text() == "SELECT 0;\nSELECT 1;\nSELECT 2;\n"


def test_secrets_are_recalled_but_never_saved(prompt, history):
    for statement in [
        "CREATE SECRET s (TYPE http, BEARER_TOKEN 'hidden');",
        "CREATE TABLE t (id INT) TBLPROPERTIES ('s3.access-key-id' = 'hidden');",
        "SELECT 'postgresql://etl:hidden@db/lake';",
        " SELECT 'hidden';",
    ]:
        prompt.enter(statement)
    assert "\nhidden\n" in prompt.enter(UP)
    prompt.enter("SELECT 's3://lake/a@b';")
    assert history.read_text() == "SELECT 's3://lake/a@b';\n"


def test_a_long_history_is_cut_to_its_end(bergy, history):
    history.parent.mkdir(parents=True)
    history.write_text("".join(f"SELECT {number};\n" for number in range(200_000)))
    assert "\n199998\n" in Prompt(bergy).enter(UP + UP)
    lines = history.read_text().splitlines()
    assert len(lines) < 100_000
    assert lines[0].startswith("SELECT")
    assert lines[-2:] == ["SELECT 199999;", "SELECT 199998;"]


def test_the_history_can_be_turned_off(bergy):
    bergy.environment["BERGY_HISTORY"] = ""
    Prompt(bergy).enter("SELECT 1;")
    assert list(bergy.folder.iterdir()) == []


def test_a_history_that_cannot_be_written_warns_once(bergy):
    bergy.environment["BERGY_HISTORY"] = "."
    prompt = Prompt(bergy)
    assert "BERGY_HISTORY" in prompt.enter("SELECT 1;").replace("\n", "")
    assert "warning" not in prompt.enter("SELECT 2;")


COMPLETIONS = {
    "sel\t": "select ",
    "SELECT 1 FROM orders WHER\t": "SELECT 1 FROM orders WHERE ",
    "FROM ord\t": "FROM orders",
    "FROM orders, sal\tre\t": "FROM orders, sales.returns",
    "FROM orders.snap\t": "FROM orders.snapshots",
    "FROM orders.tag\t": "FROM orders.tag_audited",
    "FROM scr\t": "FROM scratch",
    "FROM 주\t WHERE 도\t": "FROM 주문 WHERE 도시",
    "SELECT custo\t": "SELECT customer_",
    "SELECT customer_n\t": "SELECT customer_name",
    "FROM orders WHERE unit\t": 'FROM orders WHERE "unit price"',
    'FROM orders WHERE "gr\t': 'FROM orders WHERE "group"',
    f"SELECT r. FROM orders o, sales.returns AS r{LEFT * 34}\t{END}": (
        "SELECT r.reason FROM orders o, sales.returns AS r"
    ),
    "CALL \texpire\t": "CALL system.expire_snapshots(",
    "USE sa\t": "USE sales",
    "SELECT regexp_rep\t": "SELECT regexp_replace(",
    "SELECT 'custo\t": "SELECT 'custo",
    "SELECT 1 -- custo\t": "SELECT 1 -- custo",
    "FROM missing.x\t": "FROM missing.x",
}


@pytest.fixture
def furnished(bergy):
    bergy.sql("""
        CREATE TABLE orders AS
          SELECT 1 AS customer_id, 'a' AS customer_name, 2 AS "unit price", 3 AS "group";
        ALTER TABLE orders CREATE TAG audited;
        CREATE TABLE 주문 (도시 STRING);
        CREATE NAMESPACE sales;
        CREATE TABLE sales.returns (reason STRING)""")
    return Prompt(bergy)


def test_tab_completes_keywords_tables_and_columns(furnished):
    furnished.enter("CREATE TEMPORARY TABLE scratch (id INT);")
    for keys, expected in COMPLETIONS.items():
        assert furnished.exchange(keys + "¶", "(?s)¶") == f"bergy> {expected}¶"
        furnished.exchange(CTRL_C, READY)


def test_tab_lists_the_choices_and_keeps_the_line(furnished):
    furnished.go_on("FROM orders")
    shown = furnished.exchange("SELECT customer_\t", r"name\n  \.\.\.> SELECT customer_$")
    assert "\ncustomer_id    customer_name\n" in shown
    assert "\n1 row" in furnished.enter("i\t;")


def test_completion_follows_the_namespace_and_the_transaction(furnished):
    furnished.enter("USE sales; BEGIN; CREATE TABLE refunds (amount INT);")
    shown = furnished.enter("FROM ref\t WHERE am\t > 0;")
    assert shown.startswith("bergy*> FROM refunds WHERE amount > 0;")
    assert "error" not in furnished.enter("COMMIT;")


def test_completion_is_no_read_that_a_rival_could_spoil(bergy, furnished):
    furnished.enter("BEGIN; INSERT INTO 주문 VALUES ('서울');")
    furnished.exchange("FROM orders.snap\t JOIN orders o ON customer_n\t", "customer_name")
    furnished.exchange(CTRL_C, READY)
    bergy.sql("DELETE FROM orders")
    furnished.enter("COMMIT;")
    assert bergy.scan("주문") == [{"도시": "서울"}]


def test_ctrl_c_cancels_the_statement_and_keeps_the_transaction(bergy, prompt):
    prompt.enter("CREATE TABLE t (id BIGINT); BEGIN; INSERT INTO t VALUES (7);")
    prompt.exchange("INSERT INTO t FROM range(1e15::BIGINT); ROLLBACK;\r", "Running")
    assert "still open" in prompt.exchange(CTRL_C, READY)
    prompt.go_on("ROLLBACK")
    prompt.exchange(CTRL_C, READY)
    prompt.enter("COMMIT;")
    assert bergy.scan("t") == [{"id": 7}]


def test_a_held_ctrl_c_does_not_end_the_session(prompt):
    prompt.exchange(ENDLESS + "\r", "Running")
    for _ in range(200):
        prompt.process.send_signal(signal.SIGINT)
    prompt.wait_for("(?s)Cancelled.*" + READY)
    assert "42" in prompt.enter("SELECT 6 * 7 AS a;")


def test_sigterm_ends_the_session(prompt):
    prompt.process.terminate()
    assert prompt.process.wait(PATIENCE_SECONDS) == 1


@pytest.mark.parametrize(("reader", "count"), [("bergy", r", [\d,]+ rows read"), ("duckdb", "")])
def test_a_slow_query_shows_how_far_it_is_and_leaves_no_trace(bergy, reader, count):
    bergy.sql("CREATE TABLE t AS SELECT i AS id FROM range(1000000) r(i)")
    prompt = Prompt(bergy, width=120)
    prompt.enter(f"SET bergy.parquet_reader = '{reader}';")
    slow = "SELECT max(md5(repeat(id::TEXT, 4000))) FROM t;\r"
    prompt.exchange(slow, rf"Running: [\d.]+ m?s{count} \[[#.]+\] \d+%")
    prompt.exchange(CTRL_C, READY)
    assert "Running" not in prompt.text()


def test_a_table_aligns_wide_text(prompt):
    lines = prompt.table("FROM (VALUES ('서울', 1), ('東京タワー', 22), ('Oslo', 3)) v(도시, n);")
    assert lines[0] == "도시       |  n"
    assert {width_of(line) for line in lines} == {15}


def test_long_values_wrap_inside_their_column_and_lose_nothing(bergy):
    prompt = Prompt(bergy, width=40)
    lines = prompt.table("SELECT 1 AS id, repeat('가나다', 12) AS t, 12345 AS n;")
    assert lines[2:] == [
        " 1 | 가나다가나다가나다가나다가  | 12345",
        "   | 나다가나다가나다가나다가나  |",
        "   | 다가나다가나다가나다        |",
    ]


def test_too_many_columns_become_records_at_the_terminals_present_width(prompt):
    query = "SELECT " + ", ".join(f"{n}000000000 AS c{n}" for n in range(1, 5)) + ";"
    assert len(prompt.table(query)) == 3
    prompt.resize(30)
    assert prompt.table(query) == [
        "-- row 1 ---------------------",
        *(f"c{n} | {n}000000000" for n in range(1, 5)),
    ]


def test_a_command_fits_the_terminal_but_not_a_pipe(bergy):
    bergy.sql("CREATE TABLE t AS SELECT 1 AS id, repeat('ab ', 20) || 'end' AS text")
    shown = Terminal(bergy, "bergy", "scan", "t", width=40).wait_for("end")
    assert [line[:4] for line in shown.splitlines()[2:]] == [" 1 |", "   |"]
    assert len(bergy.text("scan", "t").splitlines()) == 3


@pytest.mark.parametrize("kind", ["dumb", "no-such-terminal"])
def test_other_terminals_get_a_prompt_too(bergy, kind):
    bergy.environment["TERM"] = kind
    prompt = Prompt(bergy)
    prompt.go_on("SELECT 6 * 7")
    assert "\n42\n" in prompt.enter("AS a;")
    prompt.leave()


def test_editing_goes_on_after_ctrl_z(bergy):
    bergy.environment["PS1"] = "shell$ "
    shell = Terminal(bergy, "bash", "--norc")
    shell.wait_for(r"shell\$")
    shell.exchange("bergy sql\r", READY)
    shell.exchange("SELECT 6 * 8", "8$")
    shell.exchange(CTRL_Z, r"\nshell\$$")
    shell.exchange("fg\r", r"\nbergy> SELECT 6 \* 8$")
    assert "\n42\n" in shell.exchange(f"{BACKSPACE}7 AS a;\r", READY)
    shell.exchange(CTRL_D, r"\nshell\$$")
