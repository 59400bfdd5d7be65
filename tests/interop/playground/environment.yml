# MinIO. Spark comes through `needs`, and JupyterLab from requirements.txt.
name: bergy-playground
channels:
  - conda-forge
dependencies:
  - minio-server=2025.01.20
