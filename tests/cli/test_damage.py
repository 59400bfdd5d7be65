import random

import pytest

from support.command import PATIENCE_SECONDS

# Where each kind of file lies in a table's folder.
KINDS = {
    "metadata": "metadata/00001-*.json",
    "manifest list": "metadata/snap-*.avro",
    "manifest": "metadata/*-m0.avro",
    "parquet": "data/*.parquet",
    "orc": "data/*.orc",
    "avro": "data/*.avro",
}
DAMAGES = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "halved": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-3]),
    "overwritten": lambda path: path.write_bytes(random.Random(1).randbytes(path.stat().st_size)),
}


def table_file(bergy, kind):
    """Makes the table `t`, and finds its file of that kind."""
    file_format = kind if kind in ("orc", "avro") else "parquet"
    bergy.sql(f"""
        CREATE TABLE t (id BIGINT, note STRING)
          TBLPROPERTIES ('write.format.default' = '{file_format}');
        INSERT INTO t SELECT i, 'note ' || i FROM range(500) r(i);
    """)
    [path] = bergy.warehouse.glob(f"default/*/{KINDS[kind]}")
    return path


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_is_named(bergy, kind):
    path = table_file(bergy, kind)
    whole = path.read_bytes()
    for name, damage in DAMAGES.items():
        path.write_bytes(whole)
        damage(path)
        assert path.name in bergy.error("scan", "t"), name
        assert path.name in bergy.error("sql", "SELECT max(note) FROM t"), name


@pytest.mark.parametrize("kind", KINDS)
def test_a_changed_byte_never_crashes(bergy, kind):
    path = table_file(bergy, kind)
    whole = path.read_bytes()
    for at in random.Random(kind).sample(range(len(whole)), 15):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        process = bergy.start("scan", "t", encoding=None)
        _, errors = process.communicate(timeout=PATIENCE_SECONDS)
        assert process.returncode in (0, 1), f"byte {at}: {errors}"


def test_a_write_from_a_damaged_table_commits_nothing(bergy):
    DAMAGES["halved"](table_file(bergy, "parquet"))
    bergy.error("sql", "CREATE TABLE copy AS FROM t")
    assert [row["name"] for row in bergy.rows("ls", "default")] == ["default.t"]


def test_a_damaged_catalog_is_named(bergy):
    bergy.sql("CREATE TABLE t (id INT)")
    DAMAGES["overwritten"](bergy.warehouse / "catalog.db")
    assert "catalog.db" in bergy.error("ls")


@pytest.mark.parametrize(
    ("values", "name"), [("(1, 1), (NULL, 2)", "id"), ("(1, 1), (2, 3000000000)", "quantity")]
)
def test_a_value_that_does_not_fit_names_its_column_and_changes_nothing(bergy, values, name):
    bergy.sql("CREATE TABLE t (id INT NOT NULL, quantity INT)")
    assert f"'{name}'" in bergy.error("sql", f"INSERT INTO t VALUES {values}")
    assert bergy.rows("history", "t") == []
