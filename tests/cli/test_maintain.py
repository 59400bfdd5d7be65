"""`maintain`, `check`, and the health in `describe`."""

import os
import pty
import shutil
import time
from pathlib import Path

import pytest

from support.command import local_path


def fragment(bergy, table="t", files=6, properties=None):
    bergy.create(table, {"id": "long"}, properties=properties)
    bergy.sql("".join(f"INSERT INTO {table} VALUES ({i});" for i in range(files)))


def ids(bergy, table="t"):
    return sorted(row["id"] for row in bergy.scan(table))


def stored_files(bergy):
    return {p for p in bergy.warehouse.rglob("*") if p.is_file() and "catalog.db" not in p.name}


def paths(bergy, query):
    return [local_path(*row.values()) for row in bergy.sql(query)]


def drop_in(path, days_old):
    path.write_text("stray")
    os.utime(path, (time.time() - days_old * 86400,) * 2)
    return path


def steps(rows):
    return {r["action"]: (r["outcome"], r["files_before"], r["files_after"]) for r in rows}


def test_maintain_compacts_and_cleans_and_a_second_run_does_nothing(bergy):
    fragment(bergy)
    data = paths(bergy, "SELECT file_path FROM t.files")[0].parent
    old, young = drop_in(data / "old.parquet", 4), drop_in(data / "young.parquet", 2)
    assert bergy.describe("t", "health")["small-files"] == "6"

    before = stored_files(bergy)
    assert steps(bergy.rows("maintain", "t", "--dry-run"))["rewrite_data_files"] == (
        "planned",
        6,
        1,
    )
    assert stored_files(bergy) == before

    assert steps(bergy.rows("maintain", "t")) == {
        "rewrite_data_files": ("done", 6, 1),
        "remove_orphan_files": ("done", 1, 0),
    }
    assert (old.exists(), young.exists()) == (False, True)
    assert int(bergy.describe("t", "health")["history-bytes"]) > 0
    assert bergy.rows("maintain", "t") == []

    planned = bergy.rows("maintain", "t", "--expire-older-than", "0s", "--dry-run")
    before = stored_files(bergy)
    size = {path: path.stat().st_size for path in before}
    bergy.run("maintain", "t", "--expire-older-than", "0s")
    assert sum(size[path] for path in before - stored_files(bergy)) == planned[0]["bytes_before"]
    assert bergy.describe("t", "health")["history-bytes"] == "0"
    assert "nothing to do" in bergy.run("maintain", "t", "--expire-older-than", "0s")[1]
    assert ids(bergy) == list(range(6))


def test_a_young_orphan_age_needs_force_and_changes_nothing_without(bergy):
    fragment(bergy)
    stray = drop_in(bergy.metadata_file("t").with_name("stray.avro"), 0.1)
    before = stored_files(bergy)
    assert "--force" in bergy.error("maintain", "t", "--orphans-older-than", "1h")
    assert stored_files(bergy) == before
    bergy.run("maintain", "t", "--orphans-older-than", "1h", "--force")
    assert not stray.exists()


def test_a_chosen_location_is_searched_only_where_the_table_writes(bergy, tmp_path):
    bergy.sql(f"CREATE TABLE t LOCATION '{tmp_path}/home' AS SELECT 1 AS id")
    mine = drop_in(tmp_path / "home/thesis.parquet", 30)
    stray = drop_in(tmp_path / "home/data/stray.parquet", 30)
    bergy.run("maintain", "t")
    assert (mine.exists(), stray.exists()) == (True, False)


def test_properties_turn_steps_off(bergy):
    fragment(bergy, "shared", properties={"gc.enabled": "false"})
    fragment(bergy, "frozen", properties={"maintenance.enabled": "false"})
    before = stored_files(bergy)
    rows = bergy.rows("maintain", "--all", "--expire-older-than", "0s")
    assert [(row["table"], row["action"], row["outcome"]) for row in rows] == [
        ("default.frozen", "maintain", "skipped"),
        ("default.shared", "rewrite_data_files", "done"),
        ("default.shared", "expire_snapshots", "skipped"),
        ("default.shared", "remove_orphan_files", "skipped"),
    ]
    assert stored_files(bergy) > before


def test_a_damaged_table_keeps_its_history_and_the_others_get_their_turn(bergy):
    bergy.sql("CREATE NAMESPACE n")
    fragment(bergy, "n.a")
    fragment(bergy, "n.b")
    paths(bergy, "SELECT file_path FROM n.a.files")[0].unlink()
    assert "n.a" in bergy.error("maintain", "n", "--expire-older-than", "0s")
    assert bergy.describe("n.a", "health")["snapshots"] == "6"
    assert bergy.describe("n.b", "health")["snapshots"] == "1"


@pytest.mark.parametrize("arguments", [(), ("t", "--all"), ("t", "--expire-older-than", "soon")])
def test_wrong_usage_of_maintain(bergy, arguments):
    assert "error" in bergy.error("maintain", *arguments, code=2)


def test_a_terminal_gets_a_progress_bar(bergy):
    fragment(bergy)
    screen, terminal = pty.openpty()
    bergy.start("maintain", "t", stderr=terminal).communicate()
    os.close(terminal)
    assert b"rewriting rows [" in os.read(screen, 1 << 16)
    os.close(screen)


def test_a_lost_data_file_is_found_dropped_and_brought_back(bergy):
    fragment(bergy, files=3)
    assert "no damage" in bergy.run("check", "t", "--deep")[1]
    [lost] = paths(bergy, "SELECT _file FROM t WHERE id = 1")
    content, before = lost.read_bytes(), bergy.current_snapshot("t")
    lost.unlink()
    output, errors = bergy.run("check", "t", "--format", "csv", code=1)
    assert f"missing,data file,file://{lost},true" in output.decode()
    assert "--repair" in errors

    assert f"rollback_to_snapshot('default.t', {before})" in bergy.run("check", "t", "--repair")[1]
    assert ids(bergy) == [0, 2]
    assert "before a repair" in bergy.run("check", "t")[1]
    bergy.sql(f"CALL system.rollback_to_snapshot('t', {before})")
    bergy.run("check", "t", code=1)
    lost.write_bytes(content)
    assert ids(bergy) == [0, 1, 2]


def test_repair_keeps_a_file_that_is_damaged_but_there(bergy):
    fragment(bergy, files=2)
    cut, garbled = paths(bergy, "SELECT file_path FROM t.files")
    cut.write_bytes(cut.read_bytes()[:-1])
    garbled.write_bytes(bytes(garbled.stat().st_size))
    before = bergy.current_snapshot("t")
    assert "1 file of" in bergy.error("check", "t", "--repair")
    assert "2 files of" in bergy.error("check", "t", "--deep")
    assert bergy.current_snapshot("t") == before


def test_repair_refuses_a_lost_manifest_and_names_the_newest_whole_snapshot(bergy):
    fragment(bergy, files=2)
    whole = bergy.current_snapshot("t")
    bergy.sql("INSERT INTO t VALUES (2)")
    query = f"SELECT path FROM t.manifests WHERE added_snapshot_id = {bergy.current_snapshot('t')}"
    paths(bergy, query)[0].unlink()
    errors = bergy.error("check", "t", "--repair")
    assert "cannot repair" in errors
    assert f"newest whole snapshot is {whole}" in errors
    assert "unknown" in bergy.describe("t", "health")


def test_metadata_that_breaks_the_specification_is_damage(bergy):
    fragment(bergy, files=2)
    file = bergy.metadata_file("t")
    file.write_text(file.read_text().replace('"last-column-id":1', '"last-column-id":0'))
    output, errors = bergy.run("check", file, "--format", "csv", code=1)
    assert "last-column-id" in output.decode() + errors


def test_a_table_moves_by_its_file_list(bergy, tmp_path):
    fragment(bergy, files=2)
    [result] = bergy.sql(
        f"CALL system.rewrite_table_path('t', '{bergy.warehouse}', '{tmp_path}/b')"
    )
    for line in local_path(result["file_list_location"]).read_text().splitlines():
        source, target = map(local_path, line.split(","))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
    shutil.rmtree(bergy.warehouse)
    [moved] = Path(tmp_path, "b").rglob(result["latest_version"])
    assert ids(bergy, moved) == [0, 1]
    bergy.run("check", moved, "--deep")


def test_files_that_another_table_left_in_the_folder_are_no_orphans(bergy):
    data = bergy.folder / "first/data"
    bergy.sql(f"""
        CREATE TABLE first (id INT) LOCATION '{data.parent}';
        CREATE TABLE second (id INT) TBLPROPERTIES ('write.data.path' = '{data}');
        INSERT INTO second VALUES (1);
        ALTER TABLE second UNSET TBLPROPERTIES ('write.data.path')""")
    orphan = drop_in(data / "stray.parquet", 1)
    bergy.run("maintain", "first", "--orphans-older-than", "0s", "--force")
    assert (ids(bergy, "second"), orphan.exists()) == ([1], False)


def test_maintain_does_not_expire_the_last_whole_snapshot(bergy):
    bergy.sql("""
        CREATE TABLE t (id INT) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
        INSERT INTO t FROM range(100); DELETE FROM t WHERE id = 1""")
    paths(bergy, "SELECT file_path FROM t.delete_files")[0].unlink()
    _, errors = bergy.run("maintain", "t", "--expire-older-than", "0s", code=1)
    assert "has lost" in errors
    assert len(bergy.sql("FROM t.snapshots")) == 2
