"""`pipecrawl --help` should feel instant."""

import sys
from statistics import median

from benchmarks.bench import Bench, Failed, print_table
from benchmarks.running import PIPECRAWL, measure

_HEAVY = {"sqlalchemy", "requests"}


def run(bench: Bench) -> None:
    folder, runs = bench.folder("help"), 3 if bench.quick else 11
    commands = {"pipecrawl --help": [*PIPECRAWL, "--help"], "python -c pass": [sys.executable, "-c", "pass"]}
    walls = {
        title: f"{median(measure(command, folder).wall for _ in range(runs)) * 1000:.0f} ms"
        for title, command in commands.items()
    }
    print_table(("Command", f"Wall time, median of {runs}"), walls.items())

    measure([*PIPECRAWL, "--help"], folder, {"PYTHONPROFILEIMPORTTIME": "1"})
    lines = (folder / "stderr.txt").read_text().splitlines()
    packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    if "pipecrawl" not in packages:
        raise Failed("Python did not list the imports")
    heavy = sorted(packages & _HEAVY)
    result = f"{walls['pipecrawl --help']}; imports {' and '.join(heavy) or 'neither'}"
    bench.target("`pipecrawl --help`", "Imports neither SQLAlchemy nor requests", result, not heavy)
