import shutil

import pytest

from support.command import local_path
from support.rows import column


@pytest.fixture(autouse=True)
def orders(bergy):
    bergy.sql("""
        CREATE NAMESPACE sales;
        CREATE TABLE sales.orders (id BIGINT NOT NULL COMMENT 'from the till', day DATE, "a,b" INT)
          PARTITIONED BY (months(day)) TBLPROPERTIES ('team' = 'sales');
        INSERT INTO sales.orders VALUES (1, '2026-08-31', 10), (2, '2026-09-01', 20);
        ALTER TABLE sales.orders CREATE TAG first;
        INSERT INTO sales.orders VALUES (3, '2026-10-01', 30);
    """)


def test_scan_filters_selects_and_limits(bergy):
    rows = bergy.scan("sales.orders", where="day >= '2026-09-01' AND id < 3", select='"a,b", id')
    assert [list(row.items()) for row in rows] == [[("a,b", 20), ("id", 2)]]
    assert len(bergy.scan("sales.orders", limit=2)) == 2
    assert bergy.scan("sales.orders", limit=0) == []


def test_scan_reads_as_of_a_ref_a_snapshot_or_a_time(bergy):
    first = bergy.rows("history", "sales.orders")[0]
    for when in ("first", first["snapshot_id"], first["made_current_at"]):
        assert column(bergy.scan("sales.orders", as_of=when), "id") == [1, 2]
    assert "1999" in bergy.error("scan", "sales.orders", "--as-of", "1999-01-01")


def test_scan_reads_metadata_tables(bergy):
    assert column(bergy.scan("sales.orders.snapshots"), "operation") == ["append", "append"]
    assert bergy.scan("sales.orders.refs", where="type = 'TAG'", select="name") == [
        {"name": "first"}
    ]
    assert len(bergy.scan("sales.orders.files", limit=1)) == 1
    assert len(bergy.scan("sales.orders.files", as_of="first")) == 2
    assert "metadata table" in bergy.error("plan", "sales.orders.files", code=2)


@pytest.mark.parametrize(
    ("arguments", "nearest"),
    [
        (["sales.order"], "orders"),
        (["sales.order.snapshots"], "orders"),
        (["sales.orders", "--select", "dy"], "day"),
        (["sales.orders", "--where", "dy IS NULL"], "day"),
        (["sales.orders.refs", "--select", "nme"], "name"),
    ],
)
def test_a_missing_name_suggests_the_nearest(bergy, arguments, nearest):
    output, errors = bergy.run("scan", *arguments, code=1)
    assert output == b""
    assert nearest in errors.partition("Did you mean")[2]


def test_a_table_is_read_from_its_folder_or_a_metadata_file(bergy):
    where = bergy.describe("sales.orders", "table")
    folder = local_path(where["location"])
    for location in (where["location"], where["metadata"], folder.relative_to(bergy.folder)):
        assert column(bergy.scan(location), "id") == [1, 2, 3]
    assert len(bergy.scan(f"{folder}#snapshots")) == 2
    assert "nowhere" in bergy.error("scan", "./nowhere")


def test_a_moved_table_is_read_where_it_lies(bergy):
    folder = local_path(bergy.describe("sales.orders", "table")["location"])
    shutil.move(folder, bergy.folder / "copy")
    assert column(bergy.rows("scan", "copy", "--moved"), "id") == [1, 2, 3]
    assert len(bergy.rows("plan", "copy", "--moved")) == 3
    assert folder.name in bergy.error("scan", "copy")


def test_plan_lists_the_files_that_may_match(bergy):
    [file] = bergy.rows("plan", "sales.orders", "--where", "id = 2")
    assert file["partition"] == "day_month=2026-09"
    assert file["record_count"] == 1
    assert file["file_size_in_bytes"] == local_path(file["file_path"]).stat().st_size


def test_a_plan_summary_counts_what_was_skipped(bergy):
    [summary] = bergy.rows("plan", "sales.orders", "--where", "day < '2026-09-01'", "--summary")
    assert summary.pop("bytes") > 0
    assert summary == {
        "files": 1,
        "files_skipped": 2,
        "delete_files": 0,
        "records": 1,
        "manifests_read": 1,
        "manifests_skipped": 1,
    }


def test_ls_lists_namespaces_tables_and_views(bergy):
    bergy.sql("CREATE NAMESPACE sales.eu; CREATE VIEW sales.eu.big AS FROM sales.orders")
    inside = [("sales.orders", "table"), ("sales.eu", "namespace"), ("sales.eu.big", "view")]
    assert [tuple(row.values()) for row in bergy.rows("ls", "sales")] == inside
    assert [tuple(row.values()) for row in bergy.rows("ls")][-4:] == [
        ("sales", "namespace"),
        *inside,
    ]
    assert "'sales'" in bergy.error("ls", "sale")
    assert "is a view" in bergy.error("scan", "sales.eu.big")


def test_describe_shows_columns_layout_refs_and_properties(bergy):
    bergy.sql("ALTER TABLE sales.orders WRITE ORDERED BY id DESC")
    rows = [tuple(row.values()) for row in bergy.rows("describe", "sales.orders")]
    assert rows[:5] == [
        ("column", "id", "long", "required, from the till"),
        ("column", "day", "date", ""),
        ("column", "a,b", "int", ""),
        ("partition", "day_month", "month(day)", ""),
        ("sort", "id", "DESC NULLS LAST", ""),
    ]
    assert ("property", "team", "sales", "") in rows
    assert ("snapshot", "total-records", "3", "") in rows
    assert list(bergy.describe("sales.orders", "tag")) == ["first"]


def test_history_shows_a_rollback(bergy):
    first = bergy.describe("sales.orders", "tag")["first"]
    bergy.sql(f"CALL system.rollback_to_snapshot('sales.orders', {first})")
    history = bergy.rows("history", "sales.orders")
    assert [(row["total_records"], row["is_current_ancestor"]) for row in history] == [
        (2, True),
        (3, False),
        (2, True),
    ]
    assert history[1]["parent_id"] == history[2]["snapshot_id"] == int(first)
