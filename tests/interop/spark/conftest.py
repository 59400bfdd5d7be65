import itertools

import pytest

from support.command import Bergy
from support.rows import bag
from support.spark import Java, Spark, jdbc_catalog, start_session

TABLE_NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def bergy(tmp_path_factory):
    """One warehouse serves every test, since Spark starts slowly."""
    with Bergy(tmp_path_factory.mktemp("bergy")) as command:
        command.sql("CREATE NAMESPACE db")
        yield command


@pytest.fixture(scope="session")
def session(bergy, tmp_path_factory):
    session = start_session(tmp_path_factory.mktemp("spark"), jdbc_catalog(bergy.warehouse))
    yield session
    session.stop()


@pytest.fixture(scope="session")
def spark(session):
    return Spark(session)


@pytest.fixture(scope="session")
def java(session):
    return Java(session)


@pytest.fixture
def t():
    """The name for a new table."""
    return f"db.t{next(TABLE_NUMBERS)}"


@pytest.fixture(params=["bergy", "spark"])
def engine(request):
    """Each in turn, for statements that both spell alike."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def both_give(bergy, spark):
    """Asserts that a query gives these values, in any order of rows, in Bergy and in Spark."""

    def check(query, expected):
        ours, theirs = bergy.sql(query), spark.sql(query)
        assert bag(ours) == bag(theirs), query
        values = [dict(enumerate(row.values())) for row in ours]
        assert bag(values) == bag(dict(enumerate(row)) for row in expected), query

    return check
