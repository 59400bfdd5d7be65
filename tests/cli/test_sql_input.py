import os
import pty
import select
import signal

from support.command import PATIENCE_SECONDS, ROOT


def read_until(stream, ending):
    text = ""
    while not text.endswith(ending):
        assert select.select([stream], [], [], PATIENCE_SECONDS)[0], f"only {text!r} came"
        byte = os.read(stream.fileno(), 1)
        assert byte, f"the stream ended after {text!r}"
        text += byte.decode()
    return text


def test_rows_go_to_standard_output_and_status_to_standard_error(bergy):
    script = "CREATE TABLE t (id INT); INSERT INTO t VALUES (1), (2); SELECT max(id) AS n FROM t"
    output, errors = bergy.run("sql", script, "--format", "csv")
    assert output == b"n\n2\n"
    assert "2 rows" in errors


def test_statements_may_begin_with_a_comment(bergy):
    assert bergy.rows("sql", "-- the answer\nSELECT 42 AS a") == [{"a": 42}]


def test_a_script_stops_at_its_first_error_and_names_the_line(bergy):
    script = bergy.folder / "script.sql"
    script.write_text(
        "\ufeffCREATE TABLE t (id INT);\nINSERT INTO t VALUES (1);\n\n"
        "INSERT INTO t VALUES (2) oops oops;\nINSERT INTO t VALUES (3);\n"
    )
    assert "line 4" in bergy.error("sql", "-f", script).lower()
    assert bergy.scan("t") == [{"id": 1}]


def test_a_script_that_ends_inside_a_transaction_fails_and_commits_nothing(bergy):
    bergy.sql("CREATE TABLE t AS SELECT 1 AS id")
    assert "rolled back" in bergy.error("sql", "BEGIN; TRUNCATE t")
    assert bergy.scan("t") == [{"id": 1}]


def test_a_commit_that_conflicts_exits_with_3(bergy):
    bergy.sql("CREATE TABLE t AS SELECT 1 AS id")
    process = bergy.start("sql")
    process.stdin.write("BEGIN; UPDATE t SET id = 2;\n")
    process.stdin.flush()
    read_until(process.stderr, "default.t\n")
    bergy.sql("UPDATE t SET id = 3")
    process.communicate("COMMIT;", timeout=PATIENCE_SECONDS)
    assert process.returncode == 3
    assert bergy.scan("t") == [{"id": 3}]


def test_a_statement_can_take_its_rows_from_standard_input(bergy):
    bergy.run("sql", "CREATE TABLE t AS FROM read_csv('/dev/stdin')", stdin=b"id\n1\n2\n")
    assert bergy.scan("t") == [{"id": 1}, {"id": 2}]


def test_a_script_that_cannot_be_read_is_named(bergy):
    assert "'missing.sql'" in bergy.error("sql", "-f", "missing.sql")
    assert "Is a directory" in bergy.error("sql", "-f", ".")


def test_the_example_script_can_be_run_twice(bergy):
    for _ in range(2):
        assert bergy.text("sql", "-f", ROOT / "examples/orders.sql")


def test_each_statement_runs_as_soon_as_it_has_arrived(bergy):
    process = bergy.start("sql", "--format", "jsonl", bufsize=1)
    print("SELECT 1 AS a; SELECT 'not; yet", file=process.stdin)
    assert read_until(process.stdout, "\n") == '{"a":1}\n'
    print("done' AS b; -- nor; here", file=process.stdin)
    assert read_until(process.stdout, "\n") == '{"b":"not; yet\\ndone"}\n'
    output, errors = process.communicate("SELECT 3 AS c;\nSELEC 4")
    assert (output, process.returncode) == ('{"c":3}\n', 1)
    assert "line 4" in errors.lower()


def test_a_prompt_outlives_errors_and_ctrl_c(bergy):
    keyboard, terminal = pty.openpty()
    process = bergy.start("sql", "--format", "jsonl", stdin=terminal)

    def enter(line, prompt="bergy> "):
        os.write(keyboard, f"{line}\n".encode())
        return read_until(process.stderr, prompt)

    read_until(process.stderr, "bergy> ")
    assert "missing" in enter("FROM missing;")
    enter("SELECT 'abandoned',", prompt="...> ")
    process.send_signal(signal.SIGINT)
    read_until(process.stderr, "bergy> ")

    os.write(keyboard, b"SELECT 0 AS a; SELECT max(hash(i)) FROM range(1e15::BIGINT) r(i);\n")
    assert read_until(process.stdout, "\n") == '{"a":0}\n'
    process.send_signal(signal.SIGINT)
    read_until(process.stderr, "bergy> ")

    enter("SELECT", prompt="...> ")
    enter("1 AS a;")
    os.write(keyboard, b"\x04")
    assert process.wait(PATIENCE_SECONDS) == 0
    assert process.stdout.read() == '{"a":1}\n'
    os.close(keyboard)
    os.close(terminal)
