from support.manual import as_one_program, blocks_of


def test_the_manuals_example_runs(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(as_one_program(blocks_of("spark")), names)
    assert [each.operation for each in names["events"].snapshots] == ["append", "replace"]
