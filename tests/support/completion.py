"""A warehouse to complete names from, and what Tab makes of a line in any shell."""

ODD = "odd $(touch ran) name"

# Keys after `bergy `, and the words that they leave.
TYPED = {
    "desc\tord\t": "describe orders",
    "scan sa\tr\t": "scan sales.returns",
    "scan orders --sel\tid,t\t": "scan orders --select id,total",
    "ls --format=cs\t": "ls --format=csv",
    "sql -f scr\t": "sql -f script.sql",
    "scan ./wareh\t": "scan ./warehouse/",
    "scan --warehouse oth\t e\t": r"scan --warehouse other\ lake/ elsewhere",
    "scan --catalog sqlite:warehouse/catalog.db o\t": (
        "scan --catalog sqlite:warehouse/catalog.db orders"
    ),
}


def furnish(bergy):
    bergy.sql(f"""
        CREATE TABLE orders AS SELECT 1 AS id, 2 AS total;
        ALTER TABLE orders CREATE TAG audited;
        CREATE NAMESPACE sales;
        CREATE TABLE sales.returns (id INT);
        CREATE TABLE sales."{ODD}" (id INT)""")
    bergy.run("sql", "CREATE TABLE elsewhere (id INT)", "--warehouse", "other lake")
    (bergy.folder / "script.sql").touch()
