"""The benchmarks' tables. Spark and Iceberg Java write them all, and work out the answers."""

from engines import Engine
from harness import Dataset, Facts, Harness
from report import MB

WIDE_TYPES = ["INT", "BIGINT", "DOUBLE", "STRING", "DECIMAL(12, 2)", "STRING"]
WIDE_COLUMNS = "id BIGINT, ts TIMESTAMP_NTZ, " + ", ".join(
    f"c{i} {WIDE_TYPES[i % len(WIDE_TYPES)]}" for i in range(18)
)
WANTED_ID = 123456
ORDER_COLUMNS = (
    "id BIGINT, ordered_at TIMESTAMP_NTZ, customer BIGINT, quantity INT, price DOUBLE,"
    " status STRING, note STRING"
)
DAYS = 20
# Bergy's default level of zstd. Java's is 3, which takes longer.
SAME_COMPRESSION = "'write.parquet.compression-level' = '1'"


def orders(ids: str, rows: int, seed: int = 0) -> str:
    """Spark's query for the orders with these ids. The first `rows` of them span DAYS days."""

    def random(salt: int, below: int) -> str:
        return f"pmod(xxhash64(id, {seed}, {salt}), {below})"

    return f"""
        SELECT id,
          timestampadd(MICROSECOND, id * {DAYS * 86_400_000_000 // rows},
                       TIMESTAMP_NTZ '2026-01-01 00:00:00') AS ordered_at,
          {random(1, 1_000_000)} AS customer,
          CAST(1 + {random(2, 20)} AS INT) AS quantity,
          {random(3, 100_000)} / 100.0D AS price,
          elt(CAST(1 + {random(4, 4)} AS INT), 'open', 'paid', 'shipped', 'returned') AS status,
          concat('ref-', hex({random(5, 1 << 40)})) AS note
        FROM {ids}"""


def chosen(percent: int) -> str:
    """Spark's condition for a share of the ids, scattered over every file."""
    return f"pmod(xxhash64(id), 100) < {percent}"


def fingerprint(engine: Engine, source: str) -> dict[str, int]:
    """Sums over every column of orders, weighted so that values on the wrong rows show."""
    terms = {
        "times": "extract(MINUTE FROM ordered_at)",
        "customers": "customer",
        "quantities": "quantity",
        "prices": "CAST(round(price * 100) AS BIGINT)",
        "statuses": "ascii(status)",
        "notes": "length(note) + ascii(substr(note, 6))",
    }
    sums = ", ".join(f"sum((id % 101) * ({term})) AS {name}" for name, term in terms.items())
    [row] = engine.sql(f"SELECT count(*) AS row_count, sum(id) AS ids, {sums} FROM {source}")
    return {name: int(value) for name, value in row.items()}


def data_size(engine: Engine, table: str) -> str:
    [row] = engine.sql(f"SELECT sum(file_size_in_bytes) AS size FROM {table}.files")
    return f"{int(row['size']) / MB:.0f} MB of files"


def create_orders(harness: Harness, name: str, rows: int, files: int, clause: str = "") -> None:
    harness.spark.sql(f"""
        CREATE TABLE {name} ({ORDER_COLUMNS}) USING iceberg {clause}
        TBLPROPERTIES ('format-version' = '2', 'write.delete.mode' = 'merge-on-read')""")
    harness.spark.sql(f"INSERT INTO {name} {orders(f'range(0, {rows}, 1, {files})', rows)}")


def generate_wide(harness: Harness) -> Facts:
    spark = harness.spark
    for name in ("wide.events", "wide.empty"):
        spark.sql(f"""
            CREATE TABLE {name} ({WIDE_COLUMNS}) USING iceberg PARTITIONED BY (days(ts))
            TBLPROPERTIES ('format-version' = '2')""")
    manifests, files_per_manifest = harness.scaled(500), 2000
    table = spark.table("wide.events")
    spark.classes.WideTable.fill(table, manifests, files_per_manifest)
    return {
        "files": manifests * files_per_manifest,
        "manifests": manifests,
        "planned": list(spark.classes.WideTable.plan(table, WANTED_ID)),
    }


def generate_deleted(harness: Harness) -> Facts:
    """One set of data files, and a branch for each kind of delete."""
    spark, name, rows = harness.spark, "deleted.orders", harness.scaled(10_000_000)
    create_orders(harness, name, rows, files=20)
    branches = ["vectors", "positions", "equality"]
    for branch in branches:
        spark.sql(f"ALTER TABLE {name} CREATE BRANCH {branch}")
    spark.sql(f"DELETE FROM {name}.branch_positions WHERE {chosen(1)}")
    spark.classes.EqualityDeletes.deleteOneInTen(spark.table(name), "equality", rows)
    spark.sql(f"ALTER TABLE {name} SET TBLPROPERTIES ('format-version' = '3')")
    spark.sql(f"DELETE FROM {name}.branch_vectors WHERE {chosen(1)}")
    return {ref: fingerprint(spark, f"{name} VERSION AS OF '{ref}'") for ref in ["main", *branches]}


def generate_upserted(harness: Harness) -> Facts:
    spark, rows, half = harness.spark, harness.scaled(10_000_000), harness.scaled(50_000)
    create_orders(harness, "upserted.orders", rows, files=20)
    step = rows // half
    old = f"SELECT id * {step} + pmod(xxhash64(id), {step}) AS id FROM range({half})"
    ids = f"({old} UNION ALL SELECT id FROM range({rows}, {rows + half}))"
    spark.sql(f"""
        CREATE TABLE upserted.changes USING iceberg AS
        SELECT /*+ COALESCE(1) */ * FROM ({orders(ids, rows, seed=1)})""")
    merged = """(SELECT * FROM upserted.orders ANTI JOIN upserted.changes USING (id)
                 UNION ALL SELECT * FROM upserted.changes)"""
    return {"rows": rows, "changes": 2 * half, "merged": fingerprint(spark, merged)}


def generate_fragmented(harness: Harness) -> Facts:
    name, rows = "fragmented.orders", harness.scaled(20_000_000)
    # With fewer than five files, a partition is not worth compacting.
    files = DAYS * max(5, harness.scaled(100))
    create_orders(harness, name, rows, files, "PARTITIONED BY (days(ordered_at))")
    harness.spark.sql(f"DELETE FROM {name} WHERE {chosen(5)}")
    [totals] = harness.spark.sql(f"SELECT count(*) AS files FROM {name}.data_files")
    return {"rows": rows, "files": totals["files"], "live": fingerprint(harness.spark, name)}


WIDE = Dataset("wide", 1, generate_wide)
DELETED = Dataset("deleted", 1, generate_deleted)
UPSERTED = Dataset("upserted", 1, generate_upserted)
FRAGMENTED = Dataset("fragmented", 1, generate_fragmented)
