# Spark and Java. Iceberg's jars are in pom.xml.
name: bergy-spark
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pyspark=4.1.2
  - openjdk=17
  - maven=3.9
