"""Builds the React app in `app/` with Vite. Its packages come from npm, into a scratch folder."""

import shutil
import subprocess
from pathlib import Path

from benchmarks.bench import Bench, Failed, Missing
from benchmarks.machine import find_program


def build(bench: Bench) -> Path:
    """The folder of the production build, which is made once for all who ask."""
    built = bench.root / "react" / "dist"
    if built.exists():
        return built
    if not (npm := find_program("npm")):
        raise Missing("npm is not installed: `apt-get install npm`")
    folder = shutil.copytree(Path(__file__).with_name("app"), bench.folder("react"), dirs_exist_ok=True)
    for arguments in (("install", "--ignore-scripts", "--no-audit", "--no-fund"), ("exec", "--no", "vite", "build")):
        # Not through `running`, whose bare environment would hide the user's npm settings.
        done = subprocess.run([npm, *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode:
            raise Failed(f"`npm {' '.join(arguments)}` ended with status {done.returncode}\n{done.stderr[-2000:]}")
    return built
