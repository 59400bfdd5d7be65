#!/usr/bin/env bash
set -euo pipefail

settings=(-DCMAKE_BUILD_TYPE=Release "-DPython_EXECUTABLE=$PYTHON" "-DBERGY_PYTHON_FOLDER=$SP_DIR")
if [[ -n $BERGY_CACHE ]]; then
  export CCACHE_DIR=$BERGY_CACHE/ccache CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
  settings+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
fi
# CMAKE_ARGS is the compiler package's list of words.
# shellcheck disable=SC2086
cmake -G Ninja -S . -B build/conda $CMAKE_ARGS "${settings[@]}" \
  "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG" -DBUILD_TESTING=OFF
cmake --build build/conda --parallel "$CPU_COUNT"
cmake --install build/conda
