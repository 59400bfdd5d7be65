import pytest


@pytest.fixture(autouse=True)
def orders(bergy):
    bergy.sql("""
        CREATE TABLE orders (id BIGINT, status STRING);
        INSERT INTO orders VALUES (1, 'open'), (2, 'open');
        ALTER TABLE orders CREATE TAG first;
        INSERT OVERWRITE orders VALUES (1, 'paid'), (2, 'open');
        ALTER TABLE orders CREATE TAG second;
        INSERT INTO orders VALUES (3, 'open');
    """)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            ["--from", "first"],
            [(1, "open", "DELETE"), (1, "paid", "INSERT"), (3, "open", "INSERT")],
        ),
        (
            ["--from", "first", "--to", "second", "--key", "id"],
            [(1, "open", "UPDATE_BEFORE"), (1, "paid", "UPDATE_AFTER")],
        ),
        (["--net"], [(1, "paid", "INSERT"), (2, "open", "INSERT"), (3, "open", "INSERT")]),
        (["--from", "1999-01-01", "--appends"], [(1, "open"), (2, "open"), (3, "open")]),
    ],
)
def test_each_feed_prints_its_rows_in_order(bergy, options, expected):
    rows = bergy.rows("changes", "orders", *options)
    assert [tuple(row.values())[:3] for row in rows] == expected


def test_a_bad_range_or_key_is_refused(bergy):
    assert "ancestor" in bergy.error("changes", "orders", "--from", "second", "--to", "first")
    assert "identifier fields" in bergy.error("changes", "orders", "--updates")
    assert "--appends" in bergy.error("changes", "orders", "--appends", "--net", code=2)
