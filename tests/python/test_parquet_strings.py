"""Bergy's own decoding of string columns, beside Arrow's."""

import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import bergy

ROWS = 70_000


def strings(rng, null_share, longest):
    def one(row):
        # Later values are longer, so that a buffer which was sized by the first must grow.
        length = rng.randint(0, longest * (1 + row // 30_000))
        return None if rng.random() < null_share else (f"é{rng.randrange(900)}" * length)[:length]

    return [one(row) for row in range(ROWS)]


@pytest.fixture(scope="module")
def rows():
    rng = random.Random(1)
    columns = {
        "required": strings(rng, 0, 3),
        "id": range(ROWS),
        "dense": strings(rng, 0.001, 40),
        "sparse": [text.encode() if text else None for text in strings(rng, 0.99, 5)],
        "nested": [{"text": text} for text in strings(rng, 0.5, 5)],
        "nulls": pa.nulls(ROWS, pa.string()),
        "empty": [""] * ROWS,
    }
    table = pa.table(columns)
    return table.cast(table.schema.set(0, table.schema.field(0).with_nullable(False)))


def adopt(catalog, path):
    table = catalog.create_table("t", pq.read_schema(path))
    table.add_files(path)
    return table


@pytest.mark.parametrize("pages", ["1.0", "2.0"])
@pytest.mark.parametrize(
    "encoding", ["dictionary", "fallback", "PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"]
)
def test_every_encoding_reads_as_arrow_reads_it(catalog, tmp_path, rows, encoding, pages):
    options = {"dictionary": {}, "fallback": {"dictionary_pagesize_limit": 2000}}.get(
        encoding,
        {
            "use_dictionary": False,
            "column_encoding": {
                field.name: encoding
                for field in rows.schema
                if field.type in (pa.string(), pa.binary())
            },
        },
    )
    path = tmp_path / "rows.parquet"
    pq.write_table(rows, path, data_page_version=pages, data_page_size=3000, **options)

    found = adopt(catalog, path).scan().to_arrow()
    found.validate(full=True)
    assert found.cast(rows.schema).equals(pq.read_table(path))


def test_a_damaged_page_is_reported(catalog, tmp_path, rows):
    path = tmp_path / "rows.parquet"
    pq.write_table(rows.select(["dense"]), path, write_page_checksum=True, use_dictionary=False)
    table = adopt(catalog, path)
    stored = bytearray(path.read_bytes())
    stored[len(stored) // 2] ^= 1
    path.write_bytes(stored)

    with pytest.raises(bergy.CorruptError, match=r"(?s)checksum.*rows\.parquet"):
        table.scan().to_arrow()
