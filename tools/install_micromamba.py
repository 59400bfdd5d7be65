"""Installs micromamba from conda-forge into a folder, on a machine without any conda."""

import asyncio
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def install_micromamba(prefix: Path) -> None:
    packages = await solve(
        ["conda-forge"], ["micromamba >=2,<3"], virtual_packages=VirtualPackage.detect()
    )
    await install(packages, target_prefix=prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install_micromamba(Path(sys.argv[1])))
