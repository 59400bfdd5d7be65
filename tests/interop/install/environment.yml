name: bergy-install
channels:
  - conda-forge
dependencies:
  - rattler-build=0.63
  - micromamba=2
