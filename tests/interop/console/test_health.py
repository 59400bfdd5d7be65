"""A table's figures, and maintenance."""

import re

from playwright.sync_api import expect

TABLE = ("table", "db", "t")


def run_maintenance(visitor):
    visitor.role("button", "Run maintenance…").click()
    visitor.role("button", "Run maintenance").click()


def test_the_figures_and_charts_show_what_ails_a_table(visitor, bergy):
    bergy.sql("""
        CREATE NAMESPACE db;
        CREATE TABLE db.t (id BIGINT, part STRING) PARTITIONED BY (part)
            TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
        INSERT INTO db.t SELECT hash(range) // 2, 'big' FROM range(3000);
        INSERT INTO db.t SELECT -1, 'big' FROM range(998);
        INSERT INTO db.t VALUES (1, 'a'), (2, 'b'), (3, 'gone');
        DELETE FROM db.t WHERE part = 'gone';
        DELETE FROM db.t WHERE id > 3 AND id % 2 = 0""")
    [deleted] = bergy.sql("SELECT sum(record_count) / 40 AS percent FROM db.t.delete_files")
    visitor.open(*TABLE, tab="health")
    expect(visitor.stat("Small files")).to_have_text("4")
    expect(visitor.role("group", "Partition skew")).to_contain_text("uneven")
    expect(visitor.role("group", "Delete ratio")).to_contain_text("high")
    shown = float(visitor.stat("Delete ratio").text_content().removesuffix("%"))
    assert abs(shown - deleted["percent"]) < 0.1
    expect(visitor.stat("Held by old snapshots")).to_have_text(re.compile(r"^[1-9].* KiB$"))

    expect(visitor.card("Data files by size").locator(".recharts-label")).to_have_text(["3", "1"])
    partitions = visitor.card("Largest partitions")
    partitions.locator(".recharts-bar-rectangle").first.hover()
    expect(partitions.get_by_role("status")).to_contain_text(re.compile("part=big.*3,998 rows"))


def test_maintenance_runs_after_confirmation_and_is_remembered(visitor, bergy, counted):
    visitor.open(*TABLE, tab="health")
    expect(visitor.card("Maintenance")).to_contain_text(re.compile("Compact data files.*6 files"))
    expect(visitor.card("Past runs")).to_contain_text("None yet")
    visitor.role("button", "Run maintenance…").click()
    visitor.role("button", "Cancel").click()
    assert len(bergy.rows("plan", "db.t")) == 6

    run_maintenance(visitor)
    expect(visitor.stat("Small files")).to_have_text("1")
    expect(visitor.card("Maintenance")).to_contain_text("Nothing is worth doing")
    expect(visitor.role("button", "Run maintenance…")).to_be_disabled()
    assert len(bergy.rows("plan", "db.t")) == 1
    assert sorted(row["id"] for row in bergy.scan("db.t")) == list(range(6))

    visitor.page.reload()
    expect(visitor.card("Past runs").locator("summary")).to_contain_text("done")
    expect(visitor.card("Past runs").get_by_role("table")).to_contain_text("Compact data files")


def test_the_confirmation_says_when_files_go_for_good(visitor, bergy, counted):
    bergy.sql("""INSERT OVERWRITE db.t VALUES (1);
                 ALTER TABLE db.t SET TBLPROPERTIES ('history.expire.max-snapshot-age-ms' = '1')""")
    visitor.open(*TABLE, tab="health").role("button", "Run maintenance…").click()
    expect(visitor.role("alertdialog")).to_contain_text("from storage for good")
    expect(visitor.role("button", "Cancel")).to_be_focused()
    visitor.role("button", "Run maintenance").click()
    expect(visitor.stat("Held by old snapshots")).to_have_text("0 B")
    assert len(bergy.metadata("db.t")["snapshots"]) == 1

    visitor.open(*TABLE, tab="history", snapshot=counted[0])
    expect(visitor.role("alert")).to_contain_text("expired")
    visitor.role("link", "Show the whole history").click()
    expect(visitor.main.get_by_role("option")).to_have_count(1)


def test_a_run_that_fails_says_why(visitor, bergy, counted):
    lost = next(bergy.warehouse.rglob("*.parquet"))
    lost.unlink()
    run_maintenance(visitor.open(*TABLE, tab="health"))
    expect(visitor.card("Past runs").locator("summary")).to_contain_text("failed")
    expect(visitor.card("Past runs").get_by_role("alert")).to_contain_text(lost.name)
