from support.rows import column


def test_files_in_a_store_are_loaded_by_name_folder_and_glob(lake):
    lake.sql(
        f"CREATE TABLE a (id BIGINT) TBLPROPERTIES ('write.data.path' = '{lake.warehouse}/files');"
        "INSERT INTO a VALUES (1); INSERT INTO a VALUES (2)"
    )
    files = [row["file_path"] for row in lake.sql("SELECT file_path FROM a.files")]
    folder = f"{lake.warehouse}/files"
    for table, names in {"b": files, "c": [folder], "d": [f"{folder}/*.parquet"]}.items():
        lake.run("load", table, *names)
        assert column(lake.scan(table), "id") == [1, 2]
    assert "no file" in lake.error("load", "e", f"{folder}/missing.csv")
