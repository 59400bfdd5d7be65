# The peers that `./dev interop` tests against. Their jars are in pom.xml.
name: bergy-peers
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pytest=9
  - pyspark=4.1.2
  - openjdk=17
  - maven=3.9
