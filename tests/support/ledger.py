"""Writers whose every commit is known, so that a table can be judged after they were cut off."""

import json
import os
import random

from support.command import PATIENCE_SECONDS

SEED = int(os.environ.get("BERGY_SEED", "1"))
# Each version, and each way to change a row.
TABLES = {
    "a": {"format-version": 2, "write.update.mode": "merge-on-read"},
    "b": {"format-version": 3, "write.delete.mode": "merge-on-read"},
    "c": {"format-version": 1},
}
PARTS = 3
FAILED, CONFLICT, UNKNOWN = 1, 3, 4


class Writer:
    """Changes only rows of its own. A state is {(table, id): value}; a key has `PARTS` rows."""

    def __init__(self, number, chance):
        self.number, self.chance = number, chance
        self.state, self.last_id = {}, 0

    def insert(self, state, table):
        state[table, self.last_id] = 0
        rows = f"SELECT {self.number}, {self.last_id}, part, 0 FROM range({PARTS}) r(part)"
        return f"INSERT INTO db.{table} {rows}"

    def change(self, state, key, deletes):
        where = f"WHERE writer = {self.number} AND id = {key[1]}"
        if deletes:
            del state[key]
            return f"DELETE FROM db.{key[0]} {where}"
        state[key] += 1
        return f"UPDATE db.{key[0]} SET value = value + 1 {where}"

    def upkeep(self, table):
        arguments = self.chance.choice(
            [
                "rewrite_data_files('db.{}', options => map('min-input-files', '2'))",
                "rewrite_manifests('db.{}')",
                "expire_snapshots('db.{}', older_than => now(), retain_last => 8)",
            ]
        )
        return f"CALL system.{arguments.format(table)}"

    def step(self, state):
        """One commit, which it also applies to `state`."""
        self.last_id += 1
        table, other = self.chance.sample(sorted(TABLES), 2)
        kind = self.chance.choice(["insert", "both", "move", "update", "delete", "upkeep"])
        if kind == "upkeep":
            return self.upkeep(table)
        if kind == "insert" or not state:
            return self.insert(state, table)
        if kind == "both" and len(state) < 12:
            return f"BEGIN; {self.insert(state, table)}; {self.insert(state, other)}; COMMIT"
        change = self.change(state, self.chance.choice(sorted(state)), deletes=kind != "update")
        return f"BEGIN; {change}; {self.insert(state, table)}; COMMIT" if kind == "move" else change

    def start(self, bergy, *options, steps=60):
        self.states, script = [self.state], "SELECT 0 AS done;"
        for done in range(1, steps + 1):
            self.states.append(dict(self.states[-1]))
            script += f"{self.step(self.states[-1])}; SELECT {done} AS done;"
        self.process = bergy.start("sql", script, "--format", "jsonl", *options)
        bergy.processes.remove(self.process)
        self.output = ""

    def wait_until_working(self):
        self.output += self.process.stdout.readline()

    def finish(self):
        """Waits for the process, and works out which states it may have left."""
        with self.process:
            try:
                self.code = self.process.wait(PATIENCE_SECONDS)
            finally:
                self.process.kill()
            lines = (self.output + self.process.stdout.read()).split("\n")[:-1]
            self.errors = self.process.stderr.read()
        self.done = max((json.loads(line).get("done", 0) for line in lines), default=0)
        assert self.code in (0, FAILED, CONFLICT, UNKNOWN, -9), self.errors
        assert "internal error" not in self.errors
        # A failure is a promise that nothing was committed.
        is_certain = self.code in (0, FAILED, CONFLICT)
        self.possible = self.states[self.done : self.done + (1 if is_certain else 2)]


class Ledger:
    """`bergy` judges the tables, so no fault should reach it."""

    def __init__(self, bergy, writers=2):
        self.bergy, self.chance = bergy, random.Random(SEED)
        self.writers = [Writer(number, self.chance) for number in range(writers)]
        self.commits, self.codes = 0, []
        bergy.sql("CREATE NAMESPACE db")
        short_log = {
            "write.metadata.delete-after-commit.enabled": "true",
            "write.metadata.previous-versions-max": 3,
            "commit.retry.min-wait-ms": 5,
        }
        for table, properties in TABLES.items():
            listed = ", ".join(f"'{k}' = '{v}'" for k, v in (properties | short_log).items())
            bergy.sql(
                f"CREATE TABLE db.{table} (writer INT, id INT, part INT, value INT) "
                f"PARTITIONED BY (writer) TBLPROPERTIES ({listed})"
            )

    def start(self, *options, bergy=None, steps=60):
        for writer in self.writers:
            writer.start(bergy or self.bergy, *options, steps=steps)
        for writer in self.writers:
            writer.wait_until_working()

    def finish(self):
        for writer in self.writers:
            writer.finish()
            self.commits += writer.done
            self.codes.append(writer.code)

    def verify(self):
        """Each acknowledged commit is there once, no commit is there in part, and no file lacks."""
        query = (
            "SELECT '{0}' AS name, writer, id, value, list_sort(list(part)) AS parts FROM db.{0}"
        )
        rows = self.bergy.sql(
            " UNION ALL ".join(f"{query.format(table)} GROUP BY ALL" for table in TABLES)
        )
        assert all(row["parts"] == list(range(PARTS)) for row in rows), rows
        for writer in self.writers:
            own = [row for row in rows if row["writer"] == writer.number]
            writer.state = {(row["name"], row["id"]): row["value"] for row in own}
            assert len(writer.state) == len(own), own
            assert writer.state in writer.possible, (writer.code, writer.errors)
            writer.possible = [writer.state]
        for table in TABLES:
            assert self.bergy.rows("check", f"db.{table}", "--deep") == []

    def settle(self):
        self.finish()
        self.verify()

    def assert_work_goes_on(self):
        for writer in self.writers:
            writer.start(self.bergy, steps=12)
            writer.finish()
            assert writer.code == 0, writer.errors
        self.verify()
