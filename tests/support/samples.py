"""Every type of format version 2, with values at its edges. See `support.dialect`."""

# Name: type, then four values in ascending order.
PRIMITIVES = {
    "flag": ("boolean", False, False, True, True),
    "small": ("int", -2147483640, -1, 0, 2147483647),
    "big": ("long", -9223372036854775800, -11, 34, 9223372036854775807),
    "single": ("float", "-Infinity", -1.5, 0.25, 16777216.0),
    "real": ("double", -1.7976931348623157e308, -0.1, 5e-324, "Infinity"),
    "cents": ("decimal(9, 2)", "-9999999.90", "-1.28", "1.28", "9999999.99"),
    "micros": ("decimal(18, 6)", "-999999999999.999990", "-0.000001", "0.000000", "14.200000"),
    "huge": (
        "decimal(38, 10)",
        "-9999999999999999999999999999.9999999990",
        "-3.0000000000",
        "2.5600000000",
        "9999999999999999999999999999.9999999999",
    ),
    "born": ("date", "1900-01-01", "1969-12-31", "2024-02-29", "9999-12-31"),
    "alarm": ("time", "00:00:00", "00:00:00.000001", "22:31:08", "23:59:59.999999"),
    "wall": (
        "timestamp",
        "1900-01-01T00:00:00",
        "1969-12-31T23:59:58.999999",  # Java misreads the next second of its own ORC files.
        "2024-02-29T19:30:00.000001",
        "9999-12-31T23:59:59.999999",
    ),
    "instant": (
        "timestamptz",
        "1969-12-31T00:00:00+00:00",
        "1970-01-01T00:00:00+00:00",
        "2024-02-29T19:30:00.123456+00:00",
        "2262-04-12T00:00:00+00:00",
    ),
    "word": ("string", "", "a/b c%=é", "aaaaaaaaaaaaaaaéz and more", "😀😀😀 iceberg"),
    "key": (
        "uuid",
        "00000000-0000-0000-0000-000000000000",
        "10000000-0000-4000-8000-000000000001",
        "79c3e09f-677c-4bbd-a479-3f349cb785e7",
        "f79c3e09-677c-4bbd-a479-3f349cb785e7",
    ),
    "code": ("fixed[3]", "000000", "000102", "80ff00", "ffffff"),
    "blob": ("binary", "", "00", "7f80ff0001", "ff" * 20),
}

NESTED = {
    "point": (
        {"x": "int", "inner": {"label": "string"}},
        {"x": None, "inner": None},
        {"x": 1, "inner": {"label": None}},
        {"x": 2, "inner": {"label": "two"}},
        {"x": None, "inner": {"label": ""}},
    ),
    "grid": ([["long"]], [], [None], [[], [1, None, 3]], [[4], [5]]),
    "stops": ([{"day": "date"}], [], [None], [{"day": None}], [{"day": "1969-12-31"}] * 2),
    "scores": (("string", ["double"]), {}, {"a": None}, {"": [], "b": [1.5]}, {"é": ["NaN", -0.0]}),
}

ALL = PRIMITIVES | NESTED

DATES = ["born", "wall", "instant"]
# Each transform as SQL spells it, with the columns that it takes.
TRANSFORMS = {
    "{}": list(PRIMITIVES),
    "bucket(16, {})": [name for name in PRIMITIVES if name not in ("flag", "single", "real")],
    "truncate(10, {})": ["small", "big", "cents", "micros", "huge"],
    "truncate(2, {})": ["word", "blob"],
    "years({})": DATES,
    "months({})": DATES,
    "days({})": DATES,
    "hours({})": ["wall", "instant"],
}


def sample(names):
    """The columns, after an `id`, and five rows: the last has only nulls."""
    columns = {"id": "int"} | {name: ALL[name][0] for name in names}
    rows = [
        {"id": index} | {name: (*ALL[name][1:], None)[index] for name in names}
        for index in range(5)
    ]
    return columns, rows


def comparisons(name):
    """Conditions on a column of `sample`, as operator and value, with the ids that match."""
    values = PRIMITIVES[name][1:]
    ranks = [values.index(value) for value in values]
    for value in dict.fromkeys(values):
        rank = values.index(value)
        yield "=", value, [index for index in range(4) if ranks[index] == rank]
        yield "<", value, [index for index in range(4) if ranks[index] < rank]
        yield ">=", value, [index for index in range(4) if ranks[index] >= rank]
