"""Input beyond each limit of docs/limits.md, under a cap on memory and time."""

import gzip
import json
import struct

import pyarrow as pa
import pytest

from support.caps import run_capped

MIB = 1 << 20
READ = "SELECT sum(id) AS total FROM t"
FILES = {"list": "metadata/snap-*.avro", "manifest": "metadata/*-m0.avro", "data": "data/*.avro"}


def varint(number):
    number, encoded = number << 1, bytearray()
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    return bytes([*encoded, number])


def sized(content):
    return varint(len(content)) + content


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


def avro(schema, *blocks, codec=b"null"):
    """Each block is its number of records and its stored bytes."""
    sync = bytes(16)
    text = schema if isinstance(schema, str) else json.dumps(schema)
    header = b"".join(map(sized, [b"avro.schema", text.encode(), b"avro.codec", codec]))
    body = b"".join(varint(count) + sized(stored) + sync for count, stored in blocks)
    return b"Obj\x01" + varint(2) + header + b"\0" + sync + body


def record(name, *fields):
    """Each field is its id and its type."""
    members = [{"name": f"f{number}", "field-id": number, "type": kind} for number, kind in fields]
    return {"type": "record", "name": name, "fields": members}


def array(items, **more):
    return {"type": "array", "items": items, **more}


def doubled(innermost, times):
    """A short schema in which references repeat `innermost` 2 ** times times."""
    for level in range(times):
        innermost = record(f"r{level}", (1, innermost), (2, innermost["name"]))
    return innermost


LISTED = [(500, "string"), (501, "long"), (502, "int")]


@pytest.fixture
def files(bergy):
    """Of the table `t`, which has one row."""
    bergy.sql("""CREATE TABLE t (id BIGINT, nothing ARRAY<UNKNOWN>)
                   TBLPROPERTIES ('write.format.default' = 'avro', 'format-version' = '3');
                 INSERT INTO t (id) VALUES (7)""")
    found = {kind: next(bergy.warehouse.glob(f"default/*/{glob}")) for kind, glob in FILES.items()}
    return found | {"metadata": bergy.metadata_file("t")}


def replace_data(files, content):
    """With a manifest that has its size."""
    files["data"].write_bytes(content)
    entry = record("file", (100, "string"), (101, "string"), (103, "long"), (104, "long"))
    row = (
        varint(1) + sized(bytes(files["data"])) + sized(b"AVRO") + varint(1) + varint(len(content))
    )
    files["manifest"].write_bytes(avro(record("entry", (0, "int"), (2, entry)), (1, row)))


@pytest.mark.parametrize("kind", ["list", "manifest", "data"])
def test_an_avro_block_of_gigabytes_is_refused(bergy, files, kind):
    block = zstd(bytes(16 * MIB)) * 512
    content = avro(record("r", (1, "long")), (1, block), codec=b"zstandard")
    replace_data(files, content) if kind == "data" else files[kind].write_bytes(content)
    error = run_capped(bergy, READ)
    assert "over 256 MiB" in error
    assert files[kind].name in error


def test_a_list_is_limited_in_its_bytes_its_manifests_and_their_summaries(bergy, files):
    def refusal(fields, *blocks):
        files["list"].write_bytes(avro(record("r", *fields), *blocks, codec=b"zstandard"))
        return run_capped(bergy, READ)

    long_path = (1, zstd(sized(bytes(MIB)) + b"\0\0"))
    assert "over 64 MiB" in refusal(LISTED, *[long_path] * 4000)
    assert "cannot list 20000000 files" in refusal(LISTED, (20_000_000, zstd(bytes(60_000_000))))
    summaries = (507, array(record("summary", (509, "boolean"))))
    row = bytes(3) + varint(50_000_000) + bytes(50_000_001)
    assert "at most 1000 fields" in refusal([*LISTED, summaries], (1, zstd(row)))


def test_metrics_may_run_backwards_but_not_outnumber_any_schema(bergy, files):
    def write_metrics(columns):
        counts = array(record("pair", (119, "int"), (120, "long")), logicalType="map")
        fields = [(100, "string"), (101, "string"), (103, "long"), (104, "long"), (109, counts)]
        pairs = b"".join(varint(column) + varint(column + 4) for column in range(columns, 0, -1))
        row = varint(1) + sized(b"/a") + sized(b"AVRO") + b"\2\2" + varint(columns) + pairs + b"\0"
        schema = record("entry", (0, "int"), (2, record("file", *fields)))
        files["manifest"].write_bytes(avro(schema, (1, row)))

    query = "SELECT value_counts[1] AS first, cardinality(value_counts) AS columns FROM t.files"
    write_metrics(100_000)
    assert json.loads(run_capped(bergy, query, code=0)) == {"first": 5, "columns": 100_000}
    write_metrics(200_000)
    assert "has metrics for over" in run_capped(bergy, query)


@pytest.mark.parametrize(
    "schema",
    [
        lambda: "[" * 1_000_000 + "]" * 1_000_000,
        lambda: doubled(record("leaf", (1, "int")), 40),
        lambda: doubled(record("n" * 100_000, (1, "int")), 15),
        lambda: doubled(record("leaf", (1, "null")), 15),
    ],
    ids=["deep", "many types", "much text", "many empty fields"],
)
def test_an_avro_schema_cannot_multiply_itself(bergy, files, schema):
    files["manifest"].write_bytes(avro(schema()))
    assert "too deep or too large" in run_capped(bergy, READ)


def test_a_wide_avro_schema_with_many_attributes_is_read(bergy, files):
    schema = record("row", *[(number, "long") for number in range(1, 100_000) if number > 3])
    schema["fields"].insert(0, {"name": "id", "field-id": 1, "type": "long"})
    schema |= {f"attribute{number}": number for number in range(300_000)}
    replace_data(files, avro(schema, (1, varint(9) * len(schema["fields"]))))
    assert json.loads(run_capped(bergy, READ, code=0))["total"] in (9, "9")


def test_items_of_no_bytes_are_passed_over_at_once_and_read_up_to_a_limit(bergy, files):
    schema = record("row", (1, "long"), (2, array("null", **{"element-id": 3})))
    replace_data(files, avro(schema, (1, varint(9) + varint(MIB) * 100_000 + b"\0")))
    assert json.loads(run_capped(bergy, READ, code=0))["total"] in (9, "9")
    assert "items of no bytes" in run_capped(bergy, "FROM t")


def columns(count, name="c"):
    return [
        {"id": number, "name": f"{name}{number}", "type": "int", "required": False}
        for number in range(1, count + 1)
    ]


def test_a_metadata_file_beyond_a_limit_is_refused(bergy, files):
    sound = json.loads(files["metadata"].read_text())
    [schema], [snapshot] = sound["schemas"], sound["snapshots"]
    child = snapshot | {"snapshot-id": 1, "parent-snapshot-id": snapshot["snapshot-id"]}
    term = {"name": "p", "source-id": 1, "transform": "identity"}

    def with_schema(**changes):
        return {"schemas": [schema | changes]}

    for changes, words in [
        (with_schema(fields=columns(100_001)), "at most 100000 columns"),
        (with_schema(fields=columns(1, "c" * 4096)), "at most 4096 bytes"),
        (with_schema(fields=[columns(1)[0] | {"type": "fixed[2000000000]"}]), "1048576 bytes"),
        (with_schema(**{"identifier-field-ids": [1] * 1001}), "at most 1000 fields"),
        ({"partition-specs": [{"spec-id": 0, "fields": [term] * 1001}]}, "at most 1000 fields"),
        ({"sort-orders": [{"order-id": 0, "fields": [term] * 1001}]}, "at most 1000 fields"),
        ({"more": json.loads("[" * 501 + "]" * 501)}, "more than 500 deep"),
        ({"snapshots": [child | {"parent-snapshot-id": 1}, snapshot]}, "its own ancestor"),
        ({"snapshots": [snapshot | {"parent-snapshot-id": 1}, child]}, "its own ancestor"),
    ]:
        files["metadata"].write_text(json.dumps(sound | changes))
        error = run_capped(bergy, READ)
        assert words in error
        assert files["metadata"].name in error

    for mebibytes, words in [(80, "over 64 MiB"), (800, "over 256 MiB")]:
        files["metadata"].write_bytes(gzip.compress(b" " * MIB) * mebibytes)
        assert words in run_capped(bergy, READ)


def test_a_puffin_footer_may_be_long_but_not_deep(bergy, files):
    path = files["metadata"].with_name("statistics.puffin")
    metadata = json.loads(files["metadata"].read_text())

    def check(footer, code):
        payload = footer.encode()
        path.write_bytes(b"PFA1PFA1" + payload + struct.pack("<II", len(payload), 0) + b"PFA1")
        listed = {
            "snapshot-id": metadata["current-snapshot-id"],
            "statistics-path": str(path),
            "file-size-in-bytes": path.stat().st_size,
            "file-footer-size-in-bytes": len(payload) + 16,
            "blob-metadata": [],
        }
        files["metadata"].write_text(json.dumps(metadata | {"statistics": [listed]}))
        return bergy.run("check", "t", "--deep", "--format=jsonl", code=code)[0].decode()

    numbers = dict.fromkeys(["snapshot-id", "sequence-number", "offset", "length"], 0)
    assert path.name not in check(
        json.dumps({"blobs": [numbers | {"type": "t", "fields": []}] * 200_000}), code=0
    )
    assert "more than 500 deep" in check('{"blobs":' + "[" * MIB + "]" * MIB + "}", code=1)


def test_what_could_not_be_read_back_is_not_written(bergy):
    bergy.sql("""CREATE TABLE t (note STRING) TBLPROPERTIES (
                   'write.metadata.compression-codec' = 'gzip',
                   'write.metadata.metrics.default' = 'full')""")
    before = bergy.metadata_file("t")
    for statement, words in [
        (f"ALTER TABLE t SET TBLPROPERTIES ('a' = '{'a' * 65 * MIB}')", "over 64 MiB"),
        (f"INSERT INTO t SELECT repeat('a', {33 * MIB})", "over 64 MiB"),
        (f"ALTER TABLE t ADD COLUMN {'c' * 4097} INT", "at most 4096 bytes"),
    ]:
        assert words in run_capped(bergy, statement)
    assert bergy.metadata_file("t") == before


def test_deep_statements_and_predicates_are_refused(bergy, files):
    def nested(opening, middle, closing, depth=100_000):
        return opening * depth + middle + closing * depth

    for statement, words in [
        ("SELECT " + nested("(", "1", ")"), "more than 1000 deep"),
        ("SELECT " + nested("(FROM t VERSION AS OF ", "1", ")"), "more than 1000 deep"),
        ("SELECT " + nested("(FROM t VERSION AS OF ", "1", ")", 1000), "no snapshot 1"),
        (f"CREATE TABLE u (a {nested('ARRAY<', 'INT', '>')})", "nested too deeply"),
        ("EXPLAIN " * 100_000 + "SELECT 1", "expected a query"),
        (f"SELECT parse_json('{nested('[', '1', ']')}')", "more than 1000 deep"),
    ]:
        assert words in run_capped(bergy, statement)
    assert "128 levels" in bergy.error("scan", "t", "--where", nested("(", "id = 1", ")", 50_000))


def test_aliases_cannot_multiply_a_configuration(bergy):
    levels = ["l0: &l0 {a: 1}"] + [
        f"l{n}: &l{n} {{{', '.join(f'k{k}: *l{n - 1}' for k in range(20))}}}" for n in range(1, 8)
    ]
    (bergy.folder / ".bergy.yaml").write_text("\n".join([*levels, "catalog: {default: *l7}"]))
    assert "too many settings" in bergy.error("ls", code=2)


def test_views_cannot_form_a_cycle_or_multiply(bergy, files):
    bergy.sql("""
        ALTER TABLE t CREATE TAG first;
        CREATE VIEW a AS SELECT 'first' AS tag;
        CREATE VIEW b AS SELECT 'first' AS tag FROM t VERSION AS OF (FROM a)""")
    assert "depend on itself" in run_capped(bergy, "CREATE OR REPLACE VIEW a AS FROM b")
    bergy.sql("CREATE VIEW c AS FROM b; DROP VIEW a; ALTER VIEW c RENAME TO a")
    assert "depend on itself" in run_capped(bergy, "FROM a")

    # Renaming builds what CREATE VIEW would refuse, as another engine can.
    def chain(name, length, query):
        steps = [f"CREATE VIEW {name}0 AS SELECT 1 AS one"]
        for level in range(1, length + 1):
            steps += [
                f"ALTER VIEW {name}{level - 1} RENAME TO aside",
                f"CREATE VIEW {name}{level - 1} AS SELECT 1 AS one",
                f"CREATE VIEW {name}{level} AS {query.format(f'{name}{level - 1}')}",
                f"DROP VIEW {name}{level - 1}",
                f"ALTER VIEW aside RENAME TO {name}{level - 1}",
            ]
        bergy.sql(";".join(steps))
        return run_capped(bergy, f"FROM {name}{length}")

    assert "more than 1000 times" in chain("wide", 30, "FROM {0} UNION ALL FROM {0}")
    assert "more than 100 deep" in chain("deep", 100, "FROM {0}")
