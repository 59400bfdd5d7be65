"""`./dev exec` has this on PYTHONPATH behind the real package, until that is built."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path


def _build_and_import() -> None:
    root = Path(__file__).resolve().parents[4]
    subprocess.run([root / "dev", "build", "python"], stdin=subprocess.DEVNULL, check=True)
    package = root / "build" / os.environ.get("BERGY_PRESET", "release") / "python/bergy"
    importlib.invalidate_caches()
    spec = importlib.util.spec_from_file_location("bergy", package / "__init__.py")
    sys.modules["bergy"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["bergy"])


_build_and_import()
