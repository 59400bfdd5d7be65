# Everything that builds, lints and tests Bergy. `./dev` installs it on first use.
name: bergy
channels:
  - conda-forge
dependencies:
  # Build
  - gxx_linux-64=15.2.0
  - cmake=4.3.3
  - ninja=1.13.2
  - ccache=4.13.6
  - mold=2.40.4
  # Rows
  - libarrow=25.0.0
  - libarrow-compute=25.0.0
  - libparquet=25.0.0
  - orc=2.3.1
  - libduckdb=1.5.1
  # Metadata
  - simdjson=4.6.4
  - nlohmann_json=3.12.0
  - libdeflate=1.25
  - zlib=1.3
  - zstd=1.5.7
  - snappy=1.2.2
  - croaring=4.7.0
  # Catalogs
  - libsqlite=3.53
  - libpq=18
  - mariadb-connector-c=3
  # The network and the server
  - libcurl=8
  - openssl=3
  - libboost-headers=1.91.0
  - jwt-cpp=0.7.2
  # The command
  - cli11=2.6.2
  - yaml-cpp=0.8.0
  - libedit=3.1
  - uchardet=0.0.8
  # The console
  - nodejs=24
  # The Python package
  - nanobind=2
  - scikit-build-core=0
  # Tests
  - gtest=1.17.0
  - python=3.13
  - pip
  - pytest=9
  - pyiceberg=0.11.1
  - pyarrow=25.0.0
  - sqlalchemy=2.0
  - pandas=3.0
  - polars=1
  - python-duckdb=1.5.1
  # Lint
  - clang-tools=22.1.0
  - ruff=0.15.9
  - mypy=1.20.0
  - pip:
      # PyIceberg needs it to write tables that are partitioned by a transform.
      - pyiceberg-core==0.7.0
