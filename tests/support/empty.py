"""An empty crawl.db for tests that only need somewhere to write."""

import tempfile
from functools import cache
from pathlib import Path

from pipecrawl.store import database


def prepare(folder):
    """As `database.prepare`, but a new file is copied, which is much quicker than making its tables."""
    if database.exists(folder):
        database.prepare(folder)
    else:
        (folder / database.FILE_NAME).write_bytes(_template())


@cache
def _template():
    with tempfile.TemporaryDirectory() as folder:
        database.prepare(Path(folder))
        return Path(folder, database.FILE_NAME).read_bytes()
