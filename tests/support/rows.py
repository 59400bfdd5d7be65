"""Rows in one form for every engine: the one that `bergy --format jsonl` prints."""

import datetime
import decimal
import json
import math
import uuid


def plain(value):
    """A value that PyArrow gave, in that form."""
    match value:
        case float() if math.isnan(value):
            return "NaN"
        case float() if math.isinf(value):
            return "Infinity" if value > 0 else "-Infinity"
        case decimal.Decimal():
            return f"{value:f}"
        case datetime.date() | datetime.time():
            return value.isoformat()
        case uuid.UUID():
            return str(value)
        case bytes():
            return value.hex()
        case list():
            return [plain(element) for element in value]
        case dict():
            return {str(plain(key)): plain(member) for key, member in value.items()}
    return value


def plain_rows(table):
    return plain(table.to_pylist(maps_as_pydicts="strict"))


def bag(rows):
    """Compares rows in any order, but columns in order, and tells 1 from 1.0 and 0.0 from -0.0."""
    return sorted(
        ", ".join(f"{name}: {json.dumps(value, sort_keys=True)}" for name, value in row.items())
        for row in rows
    )


def column(rows, name):
    """Sorted, with nulls last."""
    return sorted((row[name] for row in rows), key=lambda value: (value is None, value))
