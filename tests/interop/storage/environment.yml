# MinIO, and what runs Azurite (package.json) and Hadoop (pom.xml).
name: bergy-storage
channels:
  - conda-forge
dependencies:
  - minio-server=2025.01.20
  - nodejs=22
  - openjdk=17
  - maven=3.9
