# Java. The jars are in pom.xml.
name: bergy-rck
channels:
  - conda-forge
dependencies:
  - openjdk=17
  - maven=3.9
