import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq
import pytest

WRITERS = {"parquet": pq.write_table, "orc": orc.write_table}


def write(folder, file_format, **columns):
    folder.mkdir(parents=True, exist_ok=True)
    WRITERS[file_format](pa.table(columns), folder / f"part-0.{file_format}")


def add_files(engine, table, folder, file_format):
    engine.sql(f"CALL system.add_files('{table}', '`{file_format}`.`{folder}`')")


@pytest.mark.parametrize("file_format", WRITERS)
def test_files_without_ids_are_read_by_their_old_names(engine, both_give, t, tmp_path, file_format):
    write(tmp_path, file_format, b=[20], a=[10])
    engine.create(t, {"a": "long", "b": "long"})
    add_files(engine, t, tmp_path, file_format)
    engine.sql(f"ALTER TABLE {t} RENAME COLUMN a TO c")
    both_give(f"SELECT * FROM {t} WHERE c = 10", [(10, 20)])


@pytest.mark.parametrize("file_format", WRITERS)
def test_folder_names_give_the_columns_that_files_lack(
    bergy, engine, both_give, t, tmp_path, file_format
):
    for id, folder in enumerate(["n=0/city=a%2Fb", "n=7/city=__HIVE_DEFAULT_PARTITION__"]):
        write(tmp_path / folder, file_format, id=[id])
    engine.create(t, {"id": "long", "n": "int", "city": "string"}, ["n", "city"])
    add_files(engine, t, tmp_path, file_format)
    both_give(f"SELECT * FROM {t} WHERE n = 0", [(0, 0, "a/b")])
    both_give(f"SELECT * FROM {t} WHERE city IS NULL", [(1, 7, None)])

    again = f"CALL system.add_files('{t}', '`{file_format}`.`{tmp_path}`')"
    assert f"part-0.{file_format}" in bergy.error("sql", again)


def test_a_column_dropped_and_added_again_shows_no_adopted_value(bergy, both_give, t, tmp_path):
    write(tmp_path, "parquet", id=[1], note=["old"])
    bergy.create(t, {"id": "long", "note": "string"})
    add_files(bergy, t, tmp_path, "parquet")
    bergy.sql(f"ALTER TABLE {t} DROP COLUMN note; ALTER TABLE {t} ADD COLUMN note STRING")
    both_give(f"SELECT * FROM {t}", [(1, None)])


def test_each_registers_a_table_of_the_other(bergy, spark, both_give, t):
    for writer, other, name in ((bergy, spark, f"{t}_ours"), (spark, bergy, f"{t}_theirs")):
        writer.sql(f"CREATE TABLE {name} USING iceberg AS SELECT 1 AS id")
        metadata = bergy.describe(name, "table")["metadata"]
        bergy.sql(f"DROP TABLE {name}")
        other.sql(f"CALL system.register_table('{name}', '{metadata}')")
        other.sql(f"INSERT INTO {name} VALUES (2)")
        both_give(f"SELECT id FROM {name}", [(1,), (2,)])
