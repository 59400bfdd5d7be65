# The shells that `bergy completion` supports beside Bash, which tests/cli covers.
name: bergy-shells
channels:
  - conda-forge
dependencies:
  - zsh=5.9
  - fish=4.6
