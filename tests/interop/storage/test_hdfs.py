import pytest

from support.proxy import Mock, json_reply

ONE_ROW = "CREATE TABLE t AS SELECT 1 AS a; FROM t"


@pytest.fixture
def store(hdfs):
    return hdfs


def test_a_webhdfs_location_needs_no_setting_and_an_hdfs_one_says_which(lake, hdfs):
    lake.sql(ONE_ROW)
    location = lake.describe("t", "table")["location"]
    lake.forget("hdfs.webhdfs.endpoint")
    assert "hdfs.webhdfs.endpoint" in lake.error("scan", "t", code=2)
    web = location.replace(hdfs.root, hdfs.endpoint.replace("http", "webhdfs") + "/lake")
    assert lake.rows("scan", web, "--moved") == [{"a": 1}]


def test_a_standby_name_node_is_passed_over(lake, hdfs):
    with Mock(
        lambda _: json_reply({"RemoteException": {"exception": "StandbyException"}}, 403)
    ) as standby:
        lake.properties["hdfs.webhdfs.endpoint"] = f"{standby.uri},{hdfs.endpoint}"
        assert lake.sql(ONE_ROW) == [{"a": 1}]
        assert len(standby.requests) == 1


def test_another_user_is_refused(lake):
    lake.sql(ONE_ROW)
    lake.properties["hdfs.user"] = "stranger"
    error = lake.error("sql", "INSERT INTO t VALUES (2)")
    assert "Permission denied" in error
    assert "hdfs.user" in error


def test_a_delegation_token_goes_only_to_the_configured_name_node(lake):
    missing = json_reply({"RemoteException": {"exception": "FileNotFoundException"}}, 404)
    with Mock(lambda _: missing) as own, Mock(lambda _: missing) as other:
        lake.properties |= {
            "hdfs.webhdfs.endpoint": own.uri,
            "hdfs.webhdfs.delegation-token": "secret",
        }
        for node in (own, other):
            assert "secret" not in lake.error(
                "scan", node.uri.replace("http", "webhdfs") + "/v1.metadata.json"
            )
        assert [r.query.get("delegation") for r in own.requests + other.requests] == [
            "secret",
            None,
        ]
