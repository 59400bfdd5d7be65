import datetime
import decimal
import itertools
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg import expressions, transforms, types
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema

from support.command import local_path
from support.rows import bag, column, plain_rows
from support.samples import ALL, PRIMITIVES, TRANSFORMS, comparisons, sample

PARSERS = {
    "float": float,
    "double": float,
    "decimal": decimal.Decimal,
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "timestamp": datetime.datetime.fromisoformat,
    "timestamptz": datetime.datetime.fromisoformat,
    "uuid": lambda text: uuid.UUID(text).bytes,
    "fixed": bytes.fromhex,
    "binary": bytes.fromhex,
}
OPERATORS = {
    "=": expressions.EqualTo,
    "<": expressions.LessThan,
    ">=": expressions.GreaterThanOrEqual,
}
PYICEBERG_TRANSFORMS = {
    "{}": transforms.IdentityTransform(),
    "bucket(16, {})": transforms.BucketTransform(16),
    "truncate(10, {})": transforms.TruncateTransform(10),
    "truncate(2, {})": transforms.TruncateTransform(2),
    "years({})": transforms.YearTransform(),
    "months({})": transforms.MonthTransform(),
    "days({})": transforms.DayTransform(),
    "hours({})": transforms.HourTransform(),
}
DECIMALS = ["cents", "micros", "huge"]
# The columns by which PyIceberg cannot write: it fails, or, for decimals, picks buckets other than
# those in which it then looks.
NOT_IN_PYICEBERG = {
    "{}": ["key"],
    "bucket(16, {})": ["alarm", *DECIMALS],
    "truncate(2, {})": ["blob"],
}


def native(kind, value):
    if value is None:
        return None
    match kind:
        case dict():
            return {name: native(field, value[name]) for name, field in kind.items()}
        case list([element]):
            return [native(element, item) for item in value]
        case (key, member):
            return [(native(key, k), native(member, v)) for k, v in value.items()]
    return PARSERS.get(kind.split("(")[0].split("[")[0], lambda same: same)(value)


def iceberg_type(kind, ids):
    match kind:
        case dict():
            return types.StructType(
                *(types.NestedField(next(ids), n, iceberg_type(k, ids)) for n, k in kind.items())
            )
        case list([element]):
            return types.ListType(next(ids), iceberg_type(element, ids), element_required=False)
        case (key, member):
            key_type, member_type = iceberg_type(key, ids), iceberg_type(member, ids)
            return types.MapType(next(ids), key_type, next(ids), member_type, value_required=False)
    return types.IcebergType.model_validate(kind)


def schema_of(columns):
    return Schema(*iceberg_type(columns, itertools.count(1)).fields)


def append(table, columns, rows):
    values = [native(columns, row) for row in rows]
    table.append(pa.Table.from_pylist(values, schema=table.schema().as_arrow()))


def through_pyiceberg(rows):
    """PyIceberg turns a null list of structs into an empty one, in reading and in writing."""
    return [row | {"stops": row["stops"] or []} for row in rows]


def assert_bergy_filters(bergy, table, name, copies=1):
    kind = PRIMITIVES[name][0]
    cases = list(comparisons(name))
    script = "".join(
        f"SELECT coalesce(list(id ORDER BY id), []) AS ids FROM {table} "
        f"WHERE `{name}` {operator} {bergy.literal(kind, value)};"
        for operator, value, _ in cases
    )
    for (operator, value, ids), row in zip(cases, bergy.sql(script), strict=True):
        assert row["ids"] == sorted(ids * copies), f"{name} {operator} {value}"


@pytest.mark.parametrize("version", [1, 2, 3])
def test_pyiceberg_reads_every_type_that_bergy_writes(bergy, catalog, version):
    columns, rows = sample(ALL)
    bergy.create("db.t", columns, properties={"format-version": version})
    bergy.insert("db.t", columns, rows)
    table = catalog.load_table("db.t")
    assert [str(field.field_type) for field in table.schema().fields[1 : len(PRIMITIVES) + 1]] == [
        kind for kind, *_ in PRIMITIVES.values()
    ]
    assert bag(plain_rows(table.scan().to_arrow())) == bag(through_pyiceberg(rows))
    [task] = table.scan().plan_files()
    assert bag(plain_rows(pq.read_table(local_path(task.file.file_path)))) == bag(rows)


@pytest.mark.parametrize("version", [1, 2])
def test_bergy_reads_every_type_that_pyiceberg_writes(bergy, catalog, version):
    columns, rows = sample(ALL)
    table = catalog.create_table("db.t", schema_of(columns), properties={"format-version": version})
    append(table, columns, rows)
    assert bag(bergy.scan("db.t")) == bag(bergy.sql("FROM db.t")) == bag(through_pyiceberg(rows))


def test_pyiceberg_skips_files_by_the_bounds_that_bergy_writes(bergy, catalog):
    columns, rows = sample(PRIMITIVES)
    bergy.create("db.t", columns)
    for part in (rows[:2], rows[2:4], rows[4:]):
        bergy.insert("db.t", columns, part)
    table = catalog.load_table("db.t")
    files = column(bergy.scan("db.t", select="_file", where="id IN (0, 2)"), "_file")
    file_of = {row["id"]: row["_file"] for row in bergy.scan("db.t", select="id,_file")}
    for name, (kind, *_) in PRIMITIVES.items():
        for operator, value, ids in comparisons(name):
            # PyIceberg takes the one for less than every float, and the other for no bound.
            if (kind, value) == ("float", "-Infinity") or (operator, value) == ("<", ""):
                continue
            literal = uuid.UUID(value) if kind == "uuid" else native(kind, value)
            scan = table.scan(row_filter=OPERATORS[operator](name, literal))
            planned = {task.file.file_path for task in scan.plan_files()} & set(files)
            if operator == "<" and kind == "string" and len(value) > 16:
                ids = [*ids, 2]  # Its file's lower bound is cut short, and so lies below it.
            assert planned == {file_of[id] for id in ids}, f"{name} {operator} {value}"


def test_bergy_filters_the_files_that_pyiceberg_writes(bergy, catalog):
    columns, rows = sample(PRIMITIVES)
    table = catalog.create_table("db.t", schema_of(columns))
    for part in (rows[:2], rows[2:4], rows[4:]):
        append(table, columns, part)
    for name in PRIMITIVES:
        assert_bergy_filters(bergy, "db.t", name)
    assert len(bergy.rows("plan", "db.t", "--where", "small = -1")) == 1


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_both_put_each_row_in_the_same_partition(bergy, catalog, transform):
    left_out = NOT_IN_PYICEBERG.get(transform, [])
    names = [name for name in TRANSFORMS[transform] if name not in left_out]
    columns, rows = sample(names)
    schema = schema_of(columns)
    fields = [
        PartitionField(
            schema.find_field(name).field_id, id, PYICEBERG_TRANSFORMS[transform], f"p{id}"
        )
        for id, name in enumerate(names, start=1000)
    ]
    table = catalog.create_table("db.t", schema, partition_spec=PartitionSpec(*fields))
    append(table, columns, rows)
    theirs = {task.file.file_path: task.file.partition for task in table.scan().plan_files()}
    bergy.insert("db.t", columns, rows)

    tasks = table.refresh().scan().plan_files()
    ours = [task.file.partition for task in tasks if task.file.file_path not in theirs]
    assert sorted(map(repr, ours)) == sorted(map(repr, theirs.values()))
    assert bag(plain_rows(table.scan().to_arrow())) == bag(bergy.scan("db.t")) == bag(rows * 2)
    for name in names:
        assert_bergy_filters(bergy, "db.t", name, copies=2)


def test_pyiceberg_finds_decimals_in_the_buckets_that_bergy_chose(bergy, catalog):
    columns, rows = sample(DECIMALS)
    bergy.create("db.t", columns, [f"bucket(16, {name})" for name in DECIMALS])
    bergy.insert("db.t", columns, rows)
    table = catalog.load_table("db.t")
    for row, name in itertools.product(rows[:4], DECIMALS):
        if row[name] == "-1.28":
            continue  # PyIceberg hashes -128 as two bytes. Java and the specification take one.
        scan = table.scan(row_filter=expressions.EqualTo(name, decimal.Decimal(row[name])))
        assert plain_rows(scan.to_arrow()) == [row]
