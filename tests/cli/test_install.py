from support.installed import EXAMPLE_OUTPUT, build_program, install, run, toolchain


def test_the_example_builds_against_the_installed_library_and_runs(tmp_path):
    prefix, build = tmp_path / "prefix", tmp_path / "build"
    install(prefix)
    build_program(build, [prefix, toolchain()])

    warehouse = tmp_path / "warehouse"
    assert run(build / "orders_example", warehouse).splitlines() == EXAMPLE_OUTPUT
    query = "SELECT count(*) AS n FROM orders"
    installed = prefix / "bin/bergy"
    assert run(installed, "sql", query, "--warehouse", warehouse, "--format", "csv") == "n\n4\n"
    assert "duckdb" not in run("ldd", build / "orders_example")
