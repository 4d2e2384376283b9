"""Pages of today's web with labels for their main content: the `dev` split of WCXB, by Murrough Foley (CC BY 4.0)."""

import gzip
import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import Bench, Missing

_VARIABLE = "PIPECRAWL_WCXB"
_QUICK_PAGES = 20


def pages(bench: Bench) -> Iterator[tuple[Path, bytes]]:
    """The file of each page's labels, and the page."""
    split = Path(os.environ.get(_VARIABLE, "")) / "dev"
    if not os.environ.get(_VARIABLE) or not (split / "ground-truth").is_dir():
        raise Missing(f"set {_VARIABLE} to a checkout of github.com/Murrough-Foley/web-content-extraction-benchmark")
    files = sorted((split / "ground-truth").glob("*.json"))[: _QUICK_PAGES if bench.quick else None]
    return ((file, gzip.decompress((split / "html" / f"{file.stem}.html.gz").read_bytes())) for file in files)
