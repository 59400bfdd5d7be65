# Clang's built-in headers, which clang-tidy needs and its own package lacks.
name: bergy-clang
channels:
  - conda-forge
dependencies:
  - clang-22=22.1.0
