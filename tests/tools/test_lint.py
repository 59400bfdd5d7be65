import pytest

from check_layers import find_faults
from tidy import Unit, fingerprint, parse_command

FILES = {
    "CMakeLists.txt": "bergy_layer(base)\nbergy_layer(data ARROW base)\nbergy_layer(api data)\n",
    "cmake/value_headers.txt": "base/value.h\n",
    "environment.yml": "",
    ".clang-tidy": "",
    "src/base/value.h": "#include <string>\n",
    "src/data/reader.h": '#include <arrow/api.h>\n#include "base/value.h"\n',
    "src/data/reader.cc": '#include "data/reader.h"\n',
    "include/bergy/table.h": '#include "base/value.h"\n',
}


def make_tree(root, changes=None):
    for name, text in (FILES | (changes or {})).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def test_layers_may_include_those_above_them(tmp_path):
    assert list(find_faults(make_tree(tmp_path))) == []


@pytest.mark.parametrize(
    ("file", "header", "fault"),
    [
        ("src/base/text.cc", '"data/reader.h"', "lies below 'base'"),
        ("src/data/reader.cc", "<bergy/table.h>", "lies below 'data'"),
        ("src/base/text.cc", '"../data/reader.h"', "is in no layer"),
        ("src/stray/file.cc", "<string>", "has no layer 'stray'"),
        ("include/bergy/table.h", '"data/reader.h"', "would reach users"),
        ("include/bergy/table.h", "<arrow/api.h>", "would reach users"),
        ("src/base/value.h", "<simdjson.h>", "would reach users"),
    ],
)
def test_a_forbidden_include_is_reported(tmp_path, file, header, fault):
    [report] = find_faults(make_tree(tmp_path, {file: f"#include {header}\n"}))
    assert report.startswith(file)
    assert fault in report


def test_a_pass_holds_in_another_clone_until_what_the_file_reads_changes(tmp_path):
    def key(clone, changes=None):
        root = make_tree(tmp_path / clone, changes)
        return fingerprint(Unit(root / "src/data/reader.cc", root, [f"-I{root}/src"]), root)

    assert key("a") == key("b") == key("c", {"include/bergy/table.h": ""})
    for name in ("src/data/reader.cc", "src/base/value.h", ".clang-tidy", "environment.yml"):
        assert key("d", {name: "changed"}) != key("a")


def test_the_precompiled_header_is_taken_out_of_a_command():
    unit = parse_command("a.cc", "g++ -O2 -Winvalid-pch -include pch.hxx -o a.o -c a.cc")
    assert (unit.flags, unit.prelude.name) == (["-O2"], "pch.hxx")
