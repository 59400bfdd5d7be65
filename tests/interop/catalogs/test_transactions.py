"""Commits across tables, where a catalog has them."""

import contextlib
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.catalog_cases import ids

ATOMIC = ["postgres", "mysql", "mariadb", "nessie"]
# Either doctor may go off call, while the other is on.
LEAVE = """BEGIN; DELETE FROM db.{} WHERE (SELECT count(*) FROM db.{}) = 1; COMMIT"""


@pytest.fixture(autouse=True)
def doctors(bergy):
    bergy.sql("CREATE TABLE db.a AS SELECT 1 AS id; CREATE TABLE db.b AS SELECT 1 AS id")


@pytest.mark.parametrize("kind", ATOMIC)
def test_write_skew_is_refused_when_a_rival_comes_at_the_last_moment(bergy, relayed, service):
    """The rival starts once the first has checked its reads, and has only to make that final."""
    rivals = []

    def start_rival():
        rivals.append(bergy.start("sql", LEAVE.format("b", "a")))
        with contextlib.suppress(subprocess.TimeoutExpired):
            rivals[0].wait(2)

    relayed.relay.before(service.commit_mark, start_rival)
    first = relayed.start("sql", LEAVE.format("a", "b"))
    assert sorted([first.wait(60), rivals[0].wait(60)]) == [0, 3]
    assert ids(bergy, "db.a") + ids(bergy, "db.b") == [1]


@pytest.mark.parametrize("kind", ATOMIC)
def test_racing_transfers_are_never_seen_half_made(bergy):
    transfer = "BEGIN; INSERT INTO db.a VALUES (1); INSERT INTO db.b VALUES (1); COMMIT;"
    gap = "SELECT (SELECT count(*) FROM db.a) - (SELECT count(*) FROM db.b) AS gap;"
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(bergy.sql, [(transfer + gap) * 8] * 4))
    assert {row["gap"] for rows in results for row in rows} == {0}
    assert len(ids(bergy, "db.a")) == 33


@pytest.mark.parametrize("kind", ["hive", "glue"])
def test_other_catalogs_refuse_before_anything_is_committed(bergy):
    both = "BEGIN; INSERT INTO db.a VALUES (2); INSERT INTO db.b VALUES (2); COMMIT"
    assert "several tables atomically" in bergy.error("sql", both)
    assert "cannot give serializable" in bergy.error("sql", LEAVE.format("a", "b"))
    assert ids(bergy, "db.a") + ids(bergy, "db.b") == [1, 1]
