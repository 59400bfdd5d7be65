import pytest

from support.browser import Visitor, chromium
from support.command import Bergy
from support.server import Server


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """From a server's address to a visitor. A script's error, anything that the content security
    policy refuses and any request to another address fail the test."""
    visitors = []

    def visit(url, **options):
        visitors.append(Visitor(browser, url, **options))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The command, beside the demo's shop, which no test changes."""
    with Bergy(tmp_path_factory.mktemp("demo")) as bergy:
        bergy.run("demo", "--no-serve", "--warehouse", bergy.warehouse)
        yield bergy


@pytest.fixture(scope="session")
def demo_url(demo):
    return Server(demo).url


@pytest.fixture
def shop(visit, demo_url):
    """A visitor of the demo."""
    return visit(demo_url)


@pytest.fixture
def server(bergy):
    return Server(bergy)


@pytest.fixture
def visitor(visit, server):
    """Of a server with an empty catalog."""
    return visit(server.url)


@pytest.fixture
def counted(bergy):
    """db.t with the ids 0 to 5, a commit each. Its snapshots' ids, oldest first."""
    inserts = "".join(f"INSERT INTO db.t VALUES ({number});" for number in range(6))
    rows = bergy.sql(f"""CREATE NAMESPACE db; CREATE TABLE db.t (id INT); {inserts}
                         SELECT snapshot_id FROM db.t.snapshots ORDER BY committed_at""")
    return [str(row["snapshot_id"]) for row in rows]
