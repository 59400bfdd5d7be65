# MariaDB is in debian.txt, and the Hive Metastore comes with Spark.
name: bergy-catalogs
channels:
  - conda-forge
dependencies:
  - postgresql=18
  - mysql-server=9
  # For Nessie.
  - openjdk=21
