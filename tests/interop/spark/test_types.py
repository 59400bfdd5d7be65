import json

import pyarrow.parquet as pq
import pytest

from support.command import local_path
from support.rows import bag, column
from support.samples import ALL, PRIMITIVES, TRANSFORMS, comparisons, sample
from support.spark import FILE_FORMATS, NOT_IN_SPARK

V3 = {"format-version": 3}


@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_spark_and_bergy_exchange_every_type_that_spark_has(bergy, spark, engine, t, file_format):
    columns, rows = sample([name for name in ALL if name not in NOT_IN_SPARK])
    engine.create(t, columns, properties={"write.format.default": file_format})
    engine.insert(t, columns, rows)
    assert bag(spark.sql(f"SELECT * FROM {t}")) == bag(rows)
    assert bag(bergy.scan(t)) == bag(bergy.sql(f"FROM {t}")) == bag(rows)
    assert column(bergy.rows("plan", t), "file_format")[0] == file_format.upper()


@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_java_and_bergy_write_every_type_with_the_same_metrics(bergy, java, t, file_format):
    columns, rows = sample(ALL)
    bergy.create(t, columns, properties={"write.format.default": file_format})
    bergy.insert(t, columns, rows)
    path = java.append(t, rows)
    assert bag(java.read(t)) == bag(bergy.scan(t)) == bag(rows * 2)

    metrics = {row["file_path"]: row["readable_metrics"] for row in bergy.scan(f"{t}.files")}
    theirs, [ours] = metrics.pop(path), metrics.values()
    for name in PRIMITIVES:
        for figure, value in theirs[name].items():
            # Java gives ORC timestamps bounds in whole milliseconds.
            is_rounded = file_format == "orc" and name in ("wall", "instant") and "bound" in figure
            if value is not None and figure != "column_size" and not is_rounded:
                assert ours[name][figure] == value, f"{figure} of {name}"


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_java_and_bergy_put_each_row_in_the_same_partition(bergy, java, t, transform):
    columns, rows = sample(TRANSFORMS[transform])
    bergy.create(t, columns, [transform.format(name) for name in TRANSFORMS[transform]])
    bergy.insert(t, columns, rows)
    with java.commit(t) as delta:
        for row in rows:
            delta.add([row])

    partitions = bergy.scan(t, select="id,_partition")
    assert len(partitions) == 2 * len(rows)
    assert len(set(bag(partitions))) == len(rows)
    assert bag(java.read(t)) == bag(bergy.scan(t)) == bag(rows * 2)


@pytest.mark.parametrize("code", ["abcdef", "060606", "000000"])
def test_a_fixed_partition_value_is_not_mixed_up_with_the_count_after_it(bergy, java, t, code):
    """Java writes a length before the value, which its own Avro schema does not have."""
    columns = {"id": "int", "code": "fixed[3]"}
    bergy.create(t, columns, ["code"])
    java.append(t, [{"id": id, "code": code} for id in range(100)])
    bergy.sql(f"INSERT INTO {t} FROM {t}")
    files = [(file["partition"], file["record_count"]) for file in bergy.scan(f"{t}.files")]
    assert files == [({"code": code}, 100)] * 2
    assert column(java.read(t), "code") == [code] * 200


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_both_filter_the_partitions_that_both_write(bergy, spark, t, transform):
    names = [name for name in TRANSFORMS[transform] if name not in NOT_IN_SPARK]
    columns, rows = sample(names)
    spark.create(t, columns, [transform.format(name) for name in names])
    spark.insert(t, columns, rows)
    bergy.insert(t, columns, rows)

    # One query holds them all, since Spark is slow to start each.
    cases = [(name, *case) for name in names for case in list(comparisons(name))[3:6]]
    expected = [{"n": n, "id": id} for n, (*_, ids) in enumerate(cases) for id in ids * 2]
    for reader in (bergy, spark):
        query = " UNION ALL ".join(
            f"SELECT {n} AS n, id FROM {t} "
            f"WHERE `{name}` {operator} {reader.literal(columns[name], value)}"
            for n, (name, operator, value, _) in enumerate(cases)
        )
        assert bag(reader.sql(query)) == bag(expected), cases


@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_nanosecond_timestamps_keep_every_digit(bergy, java, t, file_format):
    columns = {"wall": "timestamp_ns", "instant": "timestamptz_ns"}
    times = ["1969-12-31T23:59:58.999999999", "2024-02-29T19:30:00.000000001"]
    rows = [{"wall": time, "instant": f"{time}+00:00"} for time in times]
    properties = V3 | {"write.format.default": file_format}
    bergy.create(t, columns, ["hours(wall)", "bucket(16, instant)"], properties)
    for row in rows:
        java.append(t, [row])
        bergy.sql(f"INSERT INTO {t} VALUES ('{row['wall']}', '{row['instant']}')")

    assert bag(java.read(t)) == bag(bergy.scan(t)) == bag(rows * 2)
    assert len(bergy.scan(f"{t}.partitions")) == 2
    for name, value in rows[1].items():
        assert java.read(t, java.expressions.equal(name, value)) == [rows[1]] * 2
        assert bergy.scan(t, where=f"{name} = '{value}'") == [rows[1]] * 2


@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_a_column_of_unknown_type_is_null_for_both(bergy, java, t, file_format):
    bergy.create(t, {"id": "int"}, properties=V3 | {"write.format.default": file_format})
    java.table(t).updateSchema().addColumn("later", java.type("unknown")).commit()
    java.append(t, [{"id": 1}])
    bergy.sql(f"INSERT INTO {t} (id) VALUES (2)")
    rows = [{"id": 1, "later": None}, {"id": 2, "later": None}]
    assert bag(java.read(t)) == bag(bergy.scan(t)) == bag(rows)


@pytest.mark.parametrize("kind", ["geometry", "geometry(srid:3857)", "geography"])
def test_shapes_keep_their_bytes(bergy, java, t, kind):
    point = "0101000000000000000000f03f0000000000000040"
    bergy.create(t, {"id": "int"}, properties=V3)
    java.table(t).updateSchema().addColumn("shape", java.type(kind)).commit()
    rows = [{"id": 1, "shape": point}, {"id": 2, "shape": None}]
    java.append(t, rows)
    bergy.sql(f"INSERT INTO {t} FROM {t}")
    assert bag(java.read(t)) == bag(bergy.scan(t)) == bag(rows * 2)
    assert java.table(t).schema().findType("shape").equals(java.type(kind))


DOCUMENTS = [
    {"n": 1, "tags": ["a", "b"], "inner": {"x": 1.5, "y": None}},
    {"n": 2, "tags": [], "inner": {"x": 2.5}, "rare": True},
    {"n": "three", "tags": ["c", 4], "inner": 7},
    [1, {"n": 2}],
    "long enough not to be a short string " * 2,
    -12345678901,
    None,
]
# Java shreds a value only where all rows have one type, or differ in width alone.
SHREDDABLE = [*DOCUMENTS[:2], {"n": 70000, "tags": ["c", None], "inner": {"y": "z"}}, {}, None]


# Spark fails on a variant in ORC.
@pytest.mark.parametrize(
    ("file_format", "shredded"), [("parquet", True), ("parquet", False), ("avro", False)]
)
def test_variants_go_both_ways(bergy, spark, t, file_format, shredded):
    documents = SHREDDABLE if shredded else DOCUMENTS
    properties = {"write.format.default": file_format, "write.parquet.shred-variants": shredded}
    spark.create(t, {"id": "int", "v": "variant"}, properties=V3 | properties)
    values = ", ".join(f"({n}, '{json.dumps(document)}')" for n, document in enumerate(documents))
    spark.sql(f"INSERT INTO {t} SELECT id, parse_json(text) FROM VALUES {values} AS v(id, text)")
    if shredded:
        [file] = bergy.rows("plan", t)
        assert "typed_value" in str(pq.read_metadata(local_path(file["file_path"])).schema)
    bergy.sql(f"INSERT INTO {t} FROM {t}")

    rows = [{"id": n, "v": document} for n, document in enumerate(documents)]
    assert bag(bergy.scan(t)) == bag(rows * 2)
    texts = spark.sql(f"SELECT id, to_json(v) AS v FROM {t}")
    assert bag(row | {"v": json.loads(row["v"])} for row in texts) == bag(rows * 2)


@pytest.mark.parametrize("file_format", ["parquet", "avro"])
def test_each_honours_the_defaults_that_the_other_sets(bergy, java, both_give, t, file_format):
    bergy.create(t, {"id": "int"}, properties=V3 | {"write.format.default": file_format})
    bergy.sql(f"INSERT INTO {t} VALUES (1); ALTER TABLE {t} ADD COLUMN ours STRING DEFAULT 'é'")
    seven, eight = java.expressions.lit(7), java.expressions.lit(8)
    java.table(t).updateSchema().addColumn("theirs", java.type("int"), seven).commit()
    java.table(t).updateSchema().updateColumnDefault("theirs", eight).commit()
    bergy.sql(f"INSERT INTO {t} (id) VALUES (2); INSERT INTO {t} VALUES (3, NULL, NULL)")

    both_give(f"SELECT * FROM {t}", [(1, "é", 7), (2, "é", 8), (3, None, None)])
    assert column(bergy.scan(t, where="theirs = 7"), "id") == [1]
    assert column(bergy.scan(t, where="theirs IS NULL"), "id") == [3]
