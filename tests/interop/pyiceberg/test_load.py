import datetime

import pyarrow as pa

from support.rows import bag, plain_rows


def test_pyiceberg_reads_what_was_loaded_evolved_and_upserted(bergy, catalog, load):
    load.write(
        "a.csv", "id;at;zip;total\n1;14.03.2026 10:30;01234;1.234,5\n2;15.03.2026 08:00;9;2\n"
    )
    load.write("b.jsonl", '{"id": 2, "at": "2026-03-16T01:00:00", "tags": [{"k": "v"}]}\n')
    upsert = ["--mode", "upsert", "--key", "id"]
    bergy.run("load", "db.t", "a.csv", "--partition-by", "day(at)", *upsert)
    bergy.run("load", "db.t", "b.jsonl", "--evolve", *upsert)

    table = catalog.load_table("db.t")
    assert table.scan().to_arrow().sort_by("id").to_pylist() == [
        {
            "id": 1,
            "at": datetime.datetime(2026, 3, 14, 10, 30),
            "zip": "01234",
            "total": 1234.5,
            "tags": None,
        },
        {
            "id": 2,
            "at": datetime.datetime(2026, 3, 16, 1),
            "zip": "9",
            "total": 2.0,
            "tags": [{"k": "v"}],
        },
    ]
    assert len(table.scan(row_filter="at < '2026-03-15T00:00:00'").plan_files()) == 1
    assert table.schema().identifier_field_names() == {"id"}


def test_a_file_is_loaded_into_a_table_of_pyiceberg(bergy, catalog, load):
    schema = pa.schema({"id": pa.int32(), "price": pa.decimal128(9, 2), "day": pa.date32()})
    table = catalog.create_table("db.t", schema)
    bergy.run("load", "db.t", load.write("a.csv", 'DAY,Price,ID\n"Mar 14, 2026","1,234.50",7\n'))
    expected = [{"id": 7, "price": "1234.50", "day": "2026-03-14"}]
    assert bag(plain_rows(table.refresh().scan().to_arrow())) == bag(expected)
