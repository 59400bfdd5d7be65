"""What a commit sends to Glue. tests/interop/catalogs has the rest of that catalog."""

import json

import pytest

from support.catalog_cases import ids
from support.proxy import Mock, json_reply


class Glue(Mock):
    """Has any database, and room for one table."""

    def __init__(self):
        super().__init__(self.act)
        self.table = None
        self.updates = []
        self.before_update = []

    def store(self, table):
        self.table = table | {"VersionId": str(int((self.table or {}).get("VersionId", 0)) + 1)}

    def act(self, request):
        match request.headers["x-amz-target"].removeprefix("AWSGlue."):
            case "GetDatabase":
                return json_reply({"Database": request.json})
            case "GetTable" if self.table:
                return json_reply({"Table": self.table})
            case "CreateTable":
                self.store(request.json["TableInput"])
            case "UpdateTable":
                while self.before_update:
                    self.before_update.pop()()
                self.updates.append(request.json)
                version = self.table["VersionId"]
                if request.json.get("VersionId", version) != version:
                    return json_reply({"__type": "ConcurrentModificationException"}, 400)
                self.store(request.json["TableInput"])
            case _:
                return json_reply({"__type": "EntityNotFoundException"}, 400)
        return json_reply({})


@pytest.fixture
def glue(bergy):
    with Glue() as glue:
        properties = {
            "type": "glue",
            "warehouse": bergy.warehouse.as_uri(),
            "glue.endpoint": glue.uri,
            "glue.region": "us-east-1",
            "glue.access-key-id": "test",
            "glue.secret-access-key": "test",
        }
        (bergy.folder / ".bergy.yaml").write_text(json.dumps({"catalog": {"default": properties}}))
        bergy.sql("CREATE TABLE db.t AS SELECT 1 AS id")
        yield glue


def test_an_update_names_its_version_archives_none_and_keeps_others_parameters(bergy, glue):
    def rivals():
        bergy.sql("INSERT INTO db.t VALUES (2)")
        glue.store(glue.table | {"Parameters": glue.table["Parameters"] | {"crawler": "was here"}})

    glue.before_update.append(rivals)
    bergy.sql("INSERT INTO db.t VALUES (3)")

    assert ids(bergy, "db.t") == [1, 2, 3]
    sent = [(update["VersionId"], update["SkipArchive"]) for update in glue.updates]
    assert sent == [("1", True), ("1", True), ("3", True)]
    assert glue.table["Parameters"]["crawler"] == "was here"
