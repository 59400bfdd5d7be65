"""A file as people save it gives the rows of a clean one, or a message that names the cause."""

import bz2
import csv
import datetime
import gzip
import io
import json

import pyarrow as pa
import pytest

NAMES = ["id", "customer", "zip", "amount", "quantity", "day", "at", "paid", "note"]
ROWS = [
    [1, "Zoë Müller", "01234", 1234.5, 1200, "2026-03-14", "2026-03-14T10:30:00", True, "a, b; c"],
    [2, "José Peña", "90210", 19.99, 3, "2026-04-03", "2026-04-03T18:05:09", False, None],
    [
        3,
        "Ann O'Neil",
        "00501",
        -7.25,
        45000,
        "2026-12-25",
        "2026-12-25T00:00:00",
        True,
        '"hi"\nyou',
    ],
    [4, "François", "10115", 1000000.0, 7, "2026-01-31", "2026-01-31T23:59:59", False, "plain"],
]
EXPECTED = [dict(zip(NAMES, row, strict=True)) for row in ROWS]


def saved(number=str, day="%Y-%m-%d", time="%H:%M:%S", names=NAMES, **dialect):
    out = io.StringIO()
    writer = csv.writer(out, **{"lineterminator": "\n"} | dialect)
    writer.writerow(names)
    for key, customer, code, amount, quantity, _, at, paid, note in ROWS:
        moment = datetime.datetime.fromisoformat(at)
        dates = [moment.strftime(day), moment.strftime(f"{day} {time}")]
        writer.writerow([key, customer, code, number(amount), number(quantity), *dates, paid, note])
    return out.getvalue()


def grouped(thousands, decimal):
    return lambda number: f"{number:,}".translate({ord(","): thousands, ord("."): decimal})


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


CLEAN = saved()
HEADER = ",".join(NAMES)
TRAILING = saved(lineterminator="\r\n").replace("\r\n", ",\n")
SAME = {
    "clean": CLEAN,
    "semicolons": saved(delimiter=";"),
    "tabs": saved(delimiter="\t"),
    "pipes": saved(delimiter="|"),
    "tildes": saved(delimiter="~"),
    "named separator": "sep=#\n" + saved(delimiter="#"),
    "crlf": saved(lineterminator="\r\n"),
    "cr": saved(lineterminator="\r"),
    "no last line end": CLEAN.rstrip(),
    "ctrl-z": CLEAN + "\x1a",
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "backslashes": CLEAN.replace('"""hi""', r'"\"hi\"'),
    "padded": CLEAN.replace(",", " , ").replace("a ,  b", "a, b"),
    "separator ends each line": TRAILING,
    "separator ends each row": HEADER + "\n" + TRAILING.split("\n", 1)[1],
    "title": "Orders of 2026\n\n" + CLEAN,
    "padded title": "Orders,,,,,,,,\nExported,2026-01-05,,,,,,,\n,,,,,,,,\n" + CLEAN,
    "long title": "Orders, March, all regions, all shops, paid, unpaid\n\n" + CLEAN,
    "remarks": "# from: shop, by: me, on: Monday\n" + CLEAN,
    "blank rows": CLEAN.replace("\n2,", "\n\n   \n,,,,,,,,\n2,") + "\n,,,,,,,,\n",
    "joined files": CLEAN.replace("\n3,", f"\n\ufeff{HEADER}\n3,"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": saved(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "utf-16 without bom": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decimal commas": saved(grouped("", ","), delimiter=";"),
    "quoted decimal commas": saved(grouped("", ",")),
    "thousands commas": saved(grouped(",", ".")),
    "thousands points": saved(grouped(".", ","), delimiter=";"),
    "thousands spaces": saved(grouped("\u202f", ","), delimiter=";"),
    "thousands apostrophes": saved(grouped("'", ".")),
    "brackets": CLEAN.replace("-7.25", "(7.25)"),
    "trailing minus": CLEAN.replace("-7.25", "7.25-"),
    "minus sign": CLEAN.replace("-7.25", "\u22127.25"),
    "day first": saved(day="%d/%m/%Y"),
    "month first": saved(day="%-m/%-d/%y", time="%I:%M:%S %p"),
    "dots": saved(day="%d.%m.%Y"),
    "year first": saved(day="%Y/%m/%d"),
    "month names": saved(day="%d-%b-%y"),
    "long dates": saved(day="%A, %B %d, %Y"),
    "korean dates": saved(day="%Y년 %-m월 %-d일"),
    "korean times": saved(day="%Y-%m-%d", time="%p %-I:%M:%S")
    .replace(" AM ", " 오전 ")
    .replace(" PM ", " 오후 "),
    "german booleans": CLEAN.replace("True", "WAHR").replace("False", "FALSCH"),
    "gzip in two parts": gzip.compress(CLEAN.encode()[:99]) + gzip.compress(CLEAN.encode()[99:]),
    "zstd": zstd(CLEAN.encode("utf-16")),
    "lz4": pa.compress(CLEAN.encode(), "lz4", asbytes=True),
    "bzip2": bz2.compress(CLEAN.encode()),
    "json lines": "\r\n\r\n".join(json.dumps(row) for row in EXPECTED),
    "json array": json.dumps(EXPECTED, indent=2, ensure_ascii=False).encode("utf-8-sig"),
    "json objects": "".join(json.dumps(row, indent=1) for row in EXPECTED).encode("utf-16"),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_gives_the_same_rows_however_it_was_saved(load, form):
    load(SAME[form], name="export")
    assert json.dumps(load.rows()) == json.dumps(EXPECTED)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Jiří Dvořák", "Tomáš Černý", "Plzeň", "České Budějovice", "Žižkov"]),
        ("cp1251", ["Иван Петров", "Москва", "Ольга Смирнова", "Казань"]),
        ("cp932", ["山田太郎", "東京都", "さくら商店", "カタログ表"]),
        ("cp949", ["김민준", "서울특별시", "이서연", "부산광역시"]),
        ("gbk", ["张伟", "北京市", "王芳", "上海市", "广州市"]),
    ],
)
def test_a_code_page_is_recognised_and_named(load, encoding, names):
    text = "id,name\n" + "".join(f"{i},{name}\n" for i, name in enumerate(names))
    assert "--encoding" in load(text.encode(encoding))
    assert load.column("name") == names


@pytest.mark.parametrize(
    ("content", "cause", "options", "values"),
    [
        ("a,v\nx,03/04/2026\n", "'03/04/2026' on line 2", ["--date-order", "dmy"], ["2026-04-03"]),
        ("a,v\nx,03/04/2026\n", "'03/04/2026' on line 2", ["--date-order", "mdy"], ["2026-03-04"]),
        (
            "a,v\nx,26-03-14\ny,26-04-03\n",
            "ambiguous",
            ["--date-order", "ymd"],
            ["2026-03-14", "2026-04-03"],
        ),
        ("a,v\nx,31 Jan 55\n", "two centuries", ["--years-from", "1930"], ["1955-01-31"]),
        ("a;v\nx;1.234\n", "'1.234' on line 2", ["--decimal", "comma"], [1234]),
        ('a,v\nx,"1,234"\n', "'1,234' on line 2", ["--decimal", "comma"], [1.234]),
        ("a,v\n1,김민준\n".encode("cp949"), "uncertain", ["--encoding", "cp949"], ["김민준"]),
        (
            "a,v\n1,Łukasz Żółć\n".encode("cp1250"),
            "uncertain",
            ["--encoding", "cp1250"],
            ["Łukasz Żółć"],
        ),
        ("a,b;v\nx,y;z\n", "separated by", ["--delimiter", ";"], ["z"]),
        ("1,2\n3,4\n", "looks like data", ["--no-header", "--columns", "a,v"], [2, 4]),
        ("By,Ann\n\na,v\nx,1\n", "line 1 or on line 3", ["--header-line", "3"], [1]),
        ("x,y\na,b,v\nc,d,e\n", "line 1 or on line 2", ["--header-line", "2"], ["e"]),
        ("v,V\n1,2\n", "columns 1 and 2", ["--columns", "a,v"], [2]),
        ("a,v\n,kg\nx,1\ny,2\n", "row of units", ["--data-line", "3"], [1, 2]),
        ("a,v\nx,1\nTotal,1\n\n", "totals", ["--skip-footer", "1"], [1]),
        ("a,v\nx,1\nTotal,1\n", "totals", ["--skip-footer", "0"], [1, 1]),
        ("a,v\nx,1\nTotal:,1\nSource: shop,\n", "totals", ["--skip-footer", "2"], [1]),
        ("a,v\nx,1\ny,2\nz,4\n,7\n", "totals", ["--skip-footer", "1"], [1, 2, 4]),
        ("a,v\nx,1\n,\nSource: shop,\n", "remark", ["--skip-footer", "1"], [1]),
        ("a,b,v\nx,1,2\ny,3\nz\nw,4,5\n", "2 cells", ["--fill-short-rows"], [2, None, None, 5]),
        ("v\nLee, Ann\nRoe, Bo\n", "line 1 or", ["--header-line", "1"], ["Lee, Ann", "Roe, Bo"]),
        (
            "a,v\nx,24-03-01\ny,26-04-01\n",
            "ambiguous",
            ["--date-order", "ymd"],
            ["2024-03-01", "2026-04-01"],
        ),
        (
            "a,v\nx,24-12-31\ny,26-06-30\n",
            "ambiguous",
            ["--date-order", "ymd"],
            ["2024-12-31", "2026-06-30"],
        ),
        ('a\tv\n1\t"Hi" she said\n', "line 2", ["--quote", "none"], ['"Hi" she said']),
        (
            "a,v\nx,2026-01-01 10:00:00.123456789\n",
            "microsecond",
            ["--truncate-nanos"],
            ["2026-01-01T10:00:00.123456"],
        ),
        (
            "a,v\nx,2026-07-01 10:00\ny,2026-07-01 10:00Z\n",
            "no offset",
            ["--timezone", "Europe/Paris"],
            ["2026-07-01T08:00:00+00:00", "2026-07-01T10:00:00+00:00"],
        ),
    ],
)
def test_what_is_unclear_names_its_cause_and_the_flag_that_settles_it(
    load, content, cause, options, values
):
    message = load.error(content)
    assert cause in message
    assert options[0] in message
    assert not list(load.bergy.folder.rglob("*.parquet"))
    load(content, *options)
    assert load.column("v") == values


def test_values_that_a_number_would_change_stay_text(load):
    columns = {
        "zeros": ["007", "12"],
        "digits": ["89014103211118510720", "1"],
        "phones": ["+4930123456", "5551234"],
        "spaced": ["555 123 456", "555 987 654"],
        "codes": ["12E3", "45"],
        "addresses": ["192.168.100.200", "172.200.100.101"],
        "versions": ["1.2.10", "1.3.11"],
        "marks": ["1.5", "2,5"],
        "countries": ["NA", "None"],
        "no_day": ["2026-02-30", "2026-02-28"],
    }
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    said = load("".join("\t".join(row) + "\n" for row in rows), "--header-line", "1")
    assert load.rows() == [dict(zip(columns, row, strict=True)) for row in rows[1:]]
    assert "Column 'zeros' is text, to keep '007' on line 2 of in.csv" in said
    assert "Column 'countries': 'NA' was kept as text" in said


def test_a_last_row_is_not_taken_for_a_footer_without_a_sign(load):
    load("name,n\na,1\nb,2\nTotal Energies,3\n")
    load("name,n\nc,4\nd,\n")
    assert load.column("name") == ["a", "b", "Total Energies", "c", "d"]


def test_filling_short_rows_does_not_cut_long_ones(load):
    assert "line 4: the row has 3 cells" in load.error(
        "a,b\n1,2\n3\n4,5,6\n7,8\n", "--fill-short-rows"
    )


def test_numbers_get_a_type_that_keeps_every_digit(load):
    said = load(
        "long,double,printed,wide,gaps,nan\n"
        "9007199254740993,0.30000000000000004,0.10000000000000001,12345678901234567.89,n/a,NaN\n"
        "-9223372036854775808,1e-7,2,0.5,4,4\n"
    )
    assert [list(row.values()) for row in load.rows()] == [
        [9007199254740993, 0.1 + 0.2, 0.1, "12345678901234567.89", None, "NaN"],
        [-(2**63), 1e-7, 2.0, "0.50", 4, 4.0],
    ]
    assert load.types()["wide"] == "decimal(38, 2)"
    assert "Column 'gaps': 'n/a' was read as null" in said


def test_another_column_settles_a_convention_and_says_so(load):
    said = load("a;b;c;d\n03/04/2026;25/12/2026;1.234;2,5\n")
    assert load.rows() == [{"a": "2026-04-03", "b": "2026-12-25", "c": 1234, "d": 2.5}]
    assert "like column 'b'" in said
    assert "like column 'd'" in said


def test_empty_text_nulls_and_spaces(load):
    content = 'a,b\n1,""\n2,\n3," x "\n4, y \n5,-\n6,"-"\n,\n7,z\n'
    assert "Skipped 1 blank row" in load(content, "--null", "-")
    assert load.column("b") == ["", None, " x ", "y", None, "-", "z"]
    load(content, "--keep-spaces", "--keep-blank-rows", "--mode", "overwrite")
    assert load.column("b") == ["", None, " x ", " y ", "-", "-", None, "z"]


def test_joined_files_must_keep_their_order_of_columns(load):
    load("first,last\nAnn,Lee\nFirst,Last\nBo,Roe\n")
    message = load.error("first,last\nAnn,Lee\nlast,first\nRoe,Bo\n", "--rejects", "bad.csv")
    assert "line 3 repeats the header in another order" in message
    assert load.column("first") == ["Ann", "Bo"]


def test_a_row_is_no_repetition_of_a_header_of_numbers(load):
    load("0,1\n0,1\n1,0\n", "--header-line", "1")
    assert load.column("0") == [0, 1]


def test_json_without_a_good_row_names_the_first(load):
    message = load.error("[[1, 2],\n[3, 4]]", name="in.json")
    assert "in.json, line 1: '[1, 2]' is not a JSON object" in message


def test_a_column_without_values_is_text_and_says_so(load):
    assert "Column 'b' is text, as it has no values" in load("a,b\n1,\n")
    assert load.types() == {"a": "long", "b": "string"}


def test_one_column_is_not_split_at_its_commas(load):
    load("amount\n1,5\n2,25\n")
    assert load.rows() == [{"amount": 1.5}, {"amount": 2.25}]


def test_a_column_without_a_name_is_kept_if_it_has_values(load):
    load(",a,b\n0,x,y\n1,z,w\n")
    assert load.rows()[1] == {"column_1": 1, "a": "z", "b": "w"}


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        ('a,b,c\n1,"two\nlines",3\n\n4,5\n6,7,8\n', "line 5, column 'c'", "2 cells instead of 3"),
        ("a,b,c\n1,x,\n2,Smith, John,\n3,y,\n", "line 3", "4 cells instead of 3"),
        ("a,b\n1,x,7\n2,y,8\n3,z,9\n", "line 2", "3 cells instead of 2"),
        ('a,b\r\n1,x\r\n2,"open\r\n3,y\r\n', "line 3", "never closed"),
        ("a,b\nx,25/03/2026\ny,26/03/2026\nz,03/27/2026\n", "line 4, column 'b'", "day first"),
        ("a,b\n1,é\n2,ü\n3,".encode() + b"\xe9\n", "line 4", "not valid UTF-8"),
        ('{"a": 1}\n{"a": 2,}\n', "line 2", "not valid JSON"),
        ('{"a": 1}\n{"a": 2} {"a": 3}\n', "line 2", "not valid JSON"),
        ('{"a": 1}\n{"a": 2, "a": 3}\n', "line 2, column 'a'", "twice"),
        ('{"a": {"b": 1}}\n{"a": {"b": tru}}\n', "line 2, column 'a'", "not valid JSON"),
        ('[\n{"a": 1},\n{"a": 2}\n', "line 4", "cut short"),
        ('[{"a": 1},\n 7]', "line 2", "not a JSON object"),
    ],
)
def test_a_bad_row_is_named_by_file_line_and_column(load, content, place, cause):
    message = load.error(content, name="export")
    assert f"export, {place}: " in message
    assert cause in message
    assert load.bergy.rows("ls") == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"PK\x03\x04\x14\0", "spreadsheet"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0\0", "not CSV"),
        (gzip.compress(CLEAN.encode())[:-12], "runcated"),
        (zstd(CLEAN.encode())[:-5], "runcated"),
        (b"PAR1\x15\x04\0\0\0\0\0\0\0\0", "Parquet"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(load, content, cause):
    message = load.error(content)
    assert "in.csv" in message
    assert cause in message


def test_json_keeps_its_nesting_and_its_digits(load):
    said = load(
        '{"id": 123456789012345678901, "code": "42", "o": {"n": 1, "at": ["2026-01-02"]},'
        ' "mix": 1}\n'
        '{"id": 2, "o": {"n": 2.5, "s": "\\u00e9\\n"}, "mix": {"a": [1]}, "late": NaN}\n',
        name="in.jsonl",
    )
    assert load.rows() == [
        {
            "id": "123456789012345678901",
            "code": "42",
            "o": {"n": 1.0, "at": ["2026-01-02"], "s": None},
            "mix": "1",
            "late": None,
        },
        {
            "id": "2",
            "code": None,
            "o": {"n": 2.5, "at": None, "s": "é\n"},
            "mix": '{"a": [1]}',
            "late": "NaN",
        },
    ]
    assert load.types()["id"] == "decimal(38, 0)"
    assert "Column 'mix' is text" in said


def test_objects_that_are_keyed_by_data_become_a_map(load):
    load("".join(json.dumps({"m": {f"k{i}": i}}) + "\n" for i in range(1500)), name="in.jsonl")
    assert load.column("m") == [{f"k{i}": i} for i in range(1500)]


# More than the start that a load first plans from.
MANY = 70_000


@pytest.mark.parametrize(
    ("early", "late", "kind", "first", "last"),
    [
        ("12", "007", "string", "12", "007"),
        ("12", "+4930123456", "string", "12", "+4930123456"),
        ("12", "about 5", "string", "12", "about 5"),
        ("12", "2.5", "double", 12.0, 2.5),
        ("1.5", "9007199254740993", "decimal(38, 1)", "1.5", "9007199254740993.0"),
        ("1.234", "2,5", "double", 1234.0, 2.5),
        ("", "5", "long", None, 5),
        ("true", "yes", "string", "true", "yes"),
        ("03/04/2026", "03/25/2026", "date", "2026-03-04", "2026-03-25"),
        (
            "2026-01-02",
            "2026-01-02 03:04",
            "timestamp",
            "2026-01-02T00:00:00",
            "2026-01-02T03:04:00",
        ),
        (
            "plain old ASCII text",
            "Françoise Lefèvre",
            "string",
            "plain old ASCII text",
            "Françoise Lefèvre",
        ),
    ],
)
def test_a_late_value_counts_as_much_as_an_early_one(load, early, late, kind, first, last):
    load(("id\tv\n" + f"1\t{early}\n" * MANY + f"2\t{late}\n").encode("cp1252"))
    assert load.bergy.sql("SELECT v, count(*) AS n FROM t GROUP BY id, v ORDER BY id") == [
        {"v": first, "n": MANY},
        {"v": last, "n": 1},
    ]
    assert load.types()["v"] == kind
    assert len(list(load.bergy.warehouse.rglob("*.parquet"))) == 1


def test_a_late_key_becomes_a_column(load):
    load('{"a": 1}\n' * 10_000 + '{"a": 2, "b": {"c": true}}\n', name="in.jsonl")
    assert load.bergy.sql("FROM t WHERE a = 2") == [{"a": 2, "b": {"c": True}}]


def test_a_nul_hides_no_separator(load):
    names = ["x" * (20 + i % 9) + "\0" for i in range(9000)]
    load("name,rest\n" + "".join(f"{name},{'y' * 20}\n" for name in names))
    assert load.column("name") == names
