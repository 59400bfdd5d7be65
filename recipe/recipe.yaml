# The conda package: the C++ library, the command and the Python package. See docs/install.md.
package:
  name: bergy
  version: 0.1.0

source:
  path: ..

build:
  script:
    file: build.sh
    env:
      # Optional: a folder that makes the next build quick.
      BERGY_CACHE: ${{ env.get("BERGY_CACHE", default="") }}

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.29
    - ninja
    - ccache
    - nodejs >=24
  host:
    - python
    - nanobind 2.*
    - libarrow 25.0.*
    - libarrow-compute 25.0.*
    - libparquet 25.0.*
    - orc 2.3.*
    - libduckdb 1.5.1.*
    - simdjson 4.6.*
    - nlohmann_json 3.12.*
    - libdeflate
    - zlib
    - zstd
    - snappy
    - croaring 4.7.*
    - libsqlite
    - libpq 18.*
    - mariadb-connector-c 3.*
    - libcurl
    - openssl 3.*
    - libboost-headers 1.91.*
    - jwt-cpp 0.7.*
    - cli11 2.6.*
    - yaml-cpp 0.8.*
    - libedit
    - libiconv
    - uchardet
  run:
    - python
    # Queries rely on the shape of this version's plans.
    - libduckdb 1.5.1.*
    - uchardet
    # `find_package(bergy)` asks for its headers.
    - zlib

tests:
  - script: bergy sql "SELECT 1"
  - python:
      imports: [bergy]
      pip_check: false

about:
  summary: Apache Iceberg without the JVM
  license: Apache-2.0
  license_file: LICENSE
