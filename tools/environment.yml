# Clang, for clang-tidy's built-in and precompiled headers, the sanitizers and libFuzzer.
name: bergy-clang
channels:
  - conda-forge
dependencies:
  - clang-22=22.1.0
  - compiler-rt22=22.1.0
  - llvm-tools-22=22.1.0
