# The latest Trino that conda-forge has.
name: bergy-trino
channels:
  - conda-forge
dependencies:
  - trino-server=434
  - openjdk=17
