"""Which partition a row goes to, and which an overwrite replaces."""

import pytest

from support.rows import column


@pytest.mark.parametrize("zone", ["Asia/Kolkata", "America/Los_Angeles", "Pacific/Kiritimati"])
def test_a_day_is_that_of_utc_in_any_zone_of_the_machine_or_the_session(bergy, zone):
    bergy.environment["TZ"] = zone
    instants = ["2024-03-01 01:00:00+05:30", "2024-02-29 00:00:00+00:00"]
    bergy.sql("CREATE TABLE t (ts TIMESTAMPTZ) PARTITIONED BY (day(ts))")

    for setting in ("", f"SET TimeZone = '{zone}';"):
        for instant in instants:
            bergy.sql(f"{setting} INSERT OVERWRITE t VALUES ('{instant}')")
            assert column(bergy.scan("t.partitions"), "partition") == [{"ts_day": "2024-02-29"}]
            assert len(bergy.sql(f"{setting} FROM t WHERE ts = '{instant}'")) == 1
            assert len(bergy.scan("t", where=f"ts = '{instant}'")) == 1


def test_a_dynamic_overwrite_takes_a_spec_of_void_fields_for_none(bergy):
    bergy.sql("""
        CREATE TABLE t (id INT, c STRING) PARTITIONED BY (c) TBLPROPERTIES ('format-version' = '1');
        INSERT INTO t VALUES (1, 'a'), (2, 'b');
        ALTER TABLE t DROP PARTITION FIELD c;
        SET spark.sql.sources.partitionOverwriteMode = dynamic;
        INSERT OVERWRITE t VALUES (3, 'b');
        ALTER TABLE t ADD PARTITION FIELD c""")

    assert bergy.scan("t") == [{"id": 3, "c": "b"}]
    specs = [
        [(field["field-id"], field["name"], field["transform"]) for field in spec["fields"]]
        for spec in bergy.metadata("t")["partition-specs"]
    ]
    assert specs[1:] == [[(1000, "c", "void")], [(1000, "c_1000", "void"), (1001, "c", "identity")]]
