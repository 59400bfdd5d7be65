# For clang-tidy: Clang's built-in headers, and the compiler that precompiles the others.
name: bergy-clang
channels:
  - conda-forge
dependencies:
  - clang-22=22.1.0
