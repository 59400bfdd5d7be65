"""Random histories of one table, which Spark and Bergy change in turn, checked against a model.

`BERGY_SEED` picks other histories.
"""

import copy
import datetime
import os
import random

import pytest

from support.rows import bag
from support.spark import FILE_FORMATS

SEED = os.environ.get("BERGY_SEED", "1")
STEPS = 24
# Partition sources, which are never dropped or renamed.
FIXED = {"id": "int", "seen": "timestamp", "city": "string"}
TERMS = ["city", "bucket(3, id)", "truncate(4, id)", "days(seen)", "truncate(1, city)"]
WIDER = {"int": "long", "float": "double", "decimal(5, 2)": "decimal(20, 2)"}
KINDS = [*WIDER, "string", "date", "boolean", ["long"], ("string", "int"), {"x": "int"}]


def random_value(rng, kind):
    if rng.random() < 0.15:
        return None
    match kind:
        case dict():
            return {name: random_value(rng, field) for name, field in kind.items()}
        case list([element]):
            return [random_value(rng, element) for _ in range(rng.randrange(3))]
        case (_, member):
            return {key: random_value(rng, member) for key in rng.sample("abc", rng.randrange(3))}
    number = rng.randrange(-40, 40)
    moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(hours=number)
    return {
        "int": number,
        "long": number << 33,
        "float": number / 4,
        "double": number / 10,
        "decimal": f"{number / 4:.2f}",
        "boolean": number > 0,
        "string": ["", "Oslo", "Orly", "Łódź"][number % 4],
        "date": moment.date().isoformat(),
        "timestamp": moment.isoformat(),
    }[kind.partition("(")[0]]


class History:
    """Each public method is a step: it changes the table through `engine`, and the model alike."""

    def __init__(self, rng, table, version):
        self.rng, self.table, self.version = rng, table, version
        self.columns = FIXED | {"a": "int", "b": {"x": "int", "y": "string"}}
        self.rows = []
        self.terms = rng.sample(TERMS, rng.randrange(2))
        self.unused_terms = [term for term in TERMS if term not in self.terms]
        self.next_id = 0

    def _alter(self, engine, change):
        engine.sql(f"ALTER TABLE {self.table} {change}")

    def _set(self, engine, key, value):
        self._alter(engine, f"SET TBLPROPERTIES ('{key}' = '{value}')")

    def _write(self, engine, verb):
        first, self.next_id = self.next_id, self.next_id + self.rng.randint(2, 6)
        rows = [
            {name: random_value(self.rng, kind) for name, kind in self.columns.items()} | {"id": id}
            for id in range(first, self.next_id)
        ]
        engine.insert(self.table, self.columns, rows, verb)
        return rows

    def _any_column(self, wanted=lambda kind: True):
        names = [n for n, kind in self.columns.items() if n not in FIXED and wanted(kind)]
        return self.rng.choice(names) if names else None

    def _free_name(self, taken):
        # From few, so that dropped names come back.
        return next(name for name in "abxycdefghijklmnopqrstuvw" if name not in taken)

    def _choose_mode(self, engine, verb):
        if self.version > 1:
            mode = self.rng.choice(["copy-on-write", "merge-on-read", "merge-on-read"])
            self._set(engine, f"write.{verb}.mode", mode)

    def append(self, engine):
        self.rows += self._write(engine, "INTO")

    def overwrite(self, engine):
        self.rows = self._write(engine, "OVERWRITE")

    def delete(self, engine):
        self._choose_mode(engine, "delete")
        remainder = self.rng.randrange(3)
        engine.sql(f"DELETE FROM {self.table} WHERE id % 3 = {remainder}")
        self.rows = [row for row in self.rows if row["id"] % 3 != remainder]

    def update(self, engine):
        self._choose_mode(engine, "update")
        engine.sql(f"UPDATE {self.table} SET city = 'Moved' WHERE id % 4 = 1")
        self.rows = [row | {"city": "Moved"} if row["id"] % 4 == 1 else row for row in self.rows]

    def merge(self, engine):
        self._choose_mode(engine, "merge")
        ids = [*self.rng.sample(range(self.next_id), 2), self.next_id]
        self.next_id += 1
        cities = dict(zip(ids, ["Gone", "Merged", "New"], strict=True))
        source = ", ".join(f"({id}, '{city}')" for id, city in cities.items())
        engine.sql(f"""
            MERGE INTO {self.table} t USING (SELECT * FROM (VALUES {source}) AS v(id, city)) s
            ON t.id = s.id
            WHEN MATCHED AND s.city = 'Gone' THEN DELETE
            WHEN MATCHED THEN UPDATE SET city = s.city
            WHEN NOT MATCHED THEN INSERT (id, city) VALUES (s.id, s.city)
        """)
        rows = {row["id"]: row for row in self.rows}
        for id, city in cities.items():
            if id in rows and city == "Gone":
                del rows[id]
            else:
                rows[id] = rows.get(id, dict.fromkeys(self.columns)) | {"id": id, "city": city}
        self.rows = list(rows.values())

    def compact(self, engine):
        options = "options => map('rewrite-all', 'true')"
        engine.sql(f"CALL system.rewrite_data_files(table => '{self.table}', {options})")

    def rewrite_manifests(self, engine):
        engine.sql(f"CALL system.rewrite_manifests('{self.table}')")

    def add_column(self, engine):
        name, kind = self._free_name(self.columns), copy.deepcopy(self.rng.choice(KINDS))
        self._alter(engine, f"ADD COLUMN {name} {engine.type_name(kind)}")
        self.columns[name] = kind
        for row in self.rows:
            row[name] = None

    def drop_column(self, engine):
        if name := self._any_column():
            self._alter(engine, f"DROP COLUMN {name}")
            for record in (self.columns, *self.rows):
                del record[name]

    def rename_column(self, engine):
        if old := self._any_column():
            new = self._free_name(self.columns)
            self._alter(engine, f"RENAME COLUMN {old} TO {new}")
            self.columns = {new if n == old else n: kind for n, kind in self.columns.items()}
            for row in self.rows:
                row[new] = row.pop(old)

    def move_column(self, engine):
        name = self.rng.choice(list(self.columns))
        self._alter(engine, f"ALTER COLUMN {name} FIRST")
        self.columns = {name: self.columns[name]} | self.columns

    def widen_column(self, engine):
        if name := self._any_column(lambda kind: isinstance(kind, str) and kind in WIDER):
            self.columns[name] = WIDER[self.columns[name]]
            self._alter(engine, f"ALTER COLUMN {name} TYPE {engine.type_name(self.columns[name])}")

    def change_struct(self, engine):
        if name := self._any_column(lambda kind: isinstance(kind, dict)):
            fields = self.columns[name]
            old, new = self.rng.choice(list(fields)), self._free_name(fields)
            self._alter(engine, f"RENAME COLUMN {name}.{old} TO {new}")
            self._alter(engine, f"ADD COLUMN {name}.{old} STRING")
            self.columns[name] = {new if n == old else n: kind for n, kind in fields.items()}
            self.columns[name][old] = "string"
            for value in filter(None, (row[name] for row in self.rows)):
                value[new], value[old] = value[old], None

    def change_partitioning(self, engine):
        if self.terms and self.rng.random() < 0.5:
            self._alter(engine, f"DROP PARTITION FIELD {self.terms.pop(0)}")
        elif self.unused_terms:
            self.terms.append(self.unused_terms.pop(self.rng.randrange(len(self.unused_terms))))
            self._alter(engine, f"ADD PARTITION FIELD {self.terms[-1]}")

    def change_order(self, engine):
        self._alter(engine, f"WRITE ORDERED BY {self.rng.choice(list(FIXED))} DESC")

    def change_file_format(self, engine):
        self._set(engine, "write.format.default", self.rng.choice(FILE_FORMATS))

    def upgrade(self, engine):
        self.version = min(self.version + 1, 3)
        self._set(engine, "format-version", self.version)

    def expected(self):
        return [{name: row[name] for name in self.columns} for row in copy.deepcopy(self.rows)]


WRITES = [
    *[History.append] * 5,
    *[History.delete, History.update, History.merge] * 2,
    *(History.overwrite, History.compact, History.rewrite_manifests),
]
CHANGES = [
    *[History.add_column, History.drop_column, History.change_partitioning] * 2,
    *(History.rename_column, History.move_column, History.widen_column, History.change_struct),
    *(History.change_order, History.change_file_format, History.upgrade),
]


@pytest.mark.parametrize("file_format", FILE_FORMATS)
@pytest.mark.parametrize("version", [1, 2, 3])
def test_both_read_the_modelled_rows_at_every_snapshot(bergy, spark, t, version, file_format):
    rng = random.Random(f"{SEED} {version} {file_format}")
    history = History(rng, t, version)
    properties = {
        "format-version": version,
        "write.format.default": file_format,
        "commit.manifest.min-count-to-merge": 3,
    }
    rng.choice([bergy, spark]).create(t, history.columns, history.terms, properties)
    history.append(bergy)
    snapshots = {bergy.current_snapshot(t): history.expected()}

    for number in range(STEPS):
        engine = [spark, bergy][number % 2]
        step = rng.choice(rng.choice([WRITES, CHANGES]))
        print(f"seed {SEED}, step {number}: {type(engine).__name__} runs {step.__name__}")
        step(history, engine)
        assert bag(bergy.scan(t)) == bag(history.expected())
        snapshots.setdefault(bergy.current_snapshot(t), history.expected())

    assert set(snapshots) == {row["snapshot_id"] for row in bergy.rows("history", t)}
    bergy.run("check", t, "--deep")
    where = "city >= 'Os' AND id > 3 AND seen < '1970-01-01T12:00:00'"
    matching = [
        row
        for row in history.expected()
        if (row["city"] or "") >= "Os" and row["id"] > 3 and (row["seen"] or "9") < "1970-01-01T12"
    ]
    for reader in (bergy, spark):
        assert bag(reader.sql(f"SELECT * FROM {t}")) == bag(history.expected())
        assert bag(reader.sql(f"SELECT * FROM {t} WHERE {where}")) == bag(matching)
        for id, rows in snapshots.items():
            assert bag(reader.sql(f"SELECT * FROM {t} VERSION AS OF {id}")) == bag(rows), id
