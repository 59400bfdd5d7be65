"""Records what this version promises: its surface, and a warehouse that it wrote.

./dev exec env PYTHONPATH=tests:build/release/python python tests/compatibility/release.py
"""

import json
import tarfile
import tempfile
import time
from pathlib import Path

from support import surface
from support.command import Bergy
from support.server import Server, add_principal

HERE = Path(__file__).parent
# Tables record absolute locations. This one is wherever the command runs.
WAREHOUSE = "/proc/self/cwd/warehouse"
TABLES = ["db.v1", "db.v2", "db.v3", "db.orc", "db.avro"]
QUESTIONS = [
    *(f"FROM {table} ORDER BY id" for table in TABLES),
    "FROM db.v2 VERSION AS OF 'first' ORDER BY id",
    "FROM db.v2 VERSION AS OF 'work' ORDER BY id",
    "SELECT id, _row_id, _last_updated_sequence_number FROM db.v3 ORDER BY id",
    "SELECT id FROM db.v2 WHERE seen >= '2026-01-02' ORDER BY id",
    "SELECT snapshot_id, operation FROM db.v2.snapshots ORDER BY committed_at, snapshot_id",
    "FROM db.late ORDER BY id",
    "FROM db.deep.empty",
]


def use_server(bergy):
    credential = add_principal(bergy, "owner", "manage catalog")
    reader = add_principal(bergy, "reader", "read table db.v2")
    server = Server(bergy)
    script = "CREATE TABLE db.served AS SELECT 1 AS id; INSERT INTO db.served VALUES (2)"
    bergy.run("sql", script, "--catalog", server.url, f"-Pcredential={credential}")
    owner = server.signed_in(credential)
    path = "/v1/bergy/console/namespaces/db/tables/served/maintenance/runs"
    run = owner.call("POST", path, {"uuid": owner.metadata("served")["table-uuid"]}, status=202)
    time.sleep(1)
    server.stop()
    admin = {action: bergy.rows("admin", action) for action in ("principals", "roles", "grants")}
    return {"credential": credential, "reader": reader, "run": run["id"], "admin": admin}


def store_warehouse(bergy, archive):
    bergy.configure({"warehouse": WAREHOUSE})
    bergy.sql((HERE / "warehouse.sql").read_text())
    answers = {question: bergy.sql(question) for question in QUESTIONS}
    expected = {"tables": TABLES, "answers": answers} | use_server(bergy)
    (bergy.folder / "expected.json").write_text(json.dumps(expected, indent=1))
    with tarfile.open(archive, "x:gz") as files:
        for path in bergy.folder.iterdir():
            files.add(
                path, path.name, filter=lambda entry: entry.replace(uname="", gname="", deep=False)
            )


def add_to_surface(name, facts):
    file = HERE / f"surface/{name}.txt"
    before = file.read_text().splitlines() if file.exists() else []
    # Of the lists of arguments that will do, the shortest says all.
    lists = sorted((fact for fact in facts if " is content with " in fact), key=len, reverse=True)
    shortest = {fact.partition(" ")[0]: fact for fact in lists}
    facts = (facts - set(lists)) | set(shortest.values())
    file.write_text("".join(f"{fact}\n" for fact in sorted({*before, *facts})))


def main():
    with tempfile.TemporaryDirectory() as folder, Bergy(Path(folder)) as bergy:
        add_to_surface("routes", surface.route_surface(Server(bergy)))
    add_to_surface("python", surface.python_surface())
    add_to_surface("command", surface.command_surface())
    add_to_surface("cpp", surface.cpp_surface())
    with tempfile.TemporaryDirectory() as folder, Bergy(Path(folder)) as bergy:
        archive = HERE / f"stored/{bergy.text('--version').split()[-1]}.tar.gz"
        if not archive.exists():
            store_warehouse(bergy, archive)


if __name__ == "__main__":
    main()
