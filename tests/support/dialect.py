"""SQL for typed rows.

A type is Iceberg's name for a primitive, a dict of fields for a struct, `[element]` for a list,
or `(key, value)` for a map. Values are as in `support.rows`.
"""


class Dialect:
    """Bergy's SQL. A peer overrides what it spells otherwise."""

    def sql(self, statements):
        raise NotImplementedError

    def type_name(self, kind):
        match kind:
            case dict():
                fields = (f"`{name}`: {self.type_name(field)}" for name, field in kind.items())
                return f"STRUCT<{', '.join(fields)}>"
            case list([element]):
                return f"ARRAY<{self.type_name(element)}>"
            case (key, value):
                return f"MAP<{self.type_name(key)}, {self.type_name(value)}>"
        return self.primitive_name(kind)

    def primitive_name(self, kind):
        return "BIGINT" if kind == "long" else kind.upper().replace("[", "(").replace("]", ")")

    def literal(self, kind, value):
        if value is None:
            return "NULL"
        match kind:
            case dict():
                return self.struct_literal({n: self.literal(kind[n], value[n]) for n in kind})
            case list([element]):
                return self.list_literal([self.literal(element, item) for item in value])
            case (key, member):
                pairs = [(self.literal(key, k), self.literal(member, v)) for k, v in value.items()]
                return self.map_literal(pairs)
        if kind == "binary" or kind.startswith("fixed"):
            return f"unhex('{value}')"
        text = "'" + str(value).replace("'", "''") + "'"
        return text if kind == "string" else f"CAST({text} AS {self.primitive_name(kind)})"

    def struct_literal(self, fields):
        return "{" + ", ".join(f"'{name}': {value}" for name, value in fields.items()) + "}"

    def list_literal(self, elements):
        return f"[{', '.join(elements)}]"

    def map_literal(self, pairs):
        return "MAP {" + ", ".join(f"{key}: {value}" for key, value in pairs) + "}"

    def create(self, table, columns, partition_by=(), properties=None):
        definitions = ", ".join(
            f"`{name}` {self.type_name(kind)}" for name, kind in columns.items()
        )
        statement = f"CREATE TABLE {table} ({definitions}) USING iceberg"
        if partition_by:
            statement += f" PARTITIONED BY ({', '.join(partition_by)})"
        if properties:
            pairs = ", ".join(f"'{key}' = '{value}'" for key, value in properties.items())
            statement += f" TBLPROPERTIES ({pairs})"
        self.sql(statement)

    def insert(self, table, columns, rows, verb="INTO"):
        selects = (
            "SELECT " + ", ".join(self.literal(kind, row[name]) for name, kind in columns.items())
            for row in rows
        )
        self.sql(f"INSERT {verb} {table} {' UNION ALL '.join(selects)}")
