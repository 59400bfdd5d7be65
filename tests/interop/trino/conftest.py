from support.engines import all_see, lake, spark, trino  # noqa: F401
