"""The commands that messages suggest as the next step."""

import os
import shlex
import subprocess
from pathlib import Path

from pipecrawl.store import crawls
from pipecrawl.store.database import Database


def command(db: Database, crawl_id: int, *arguments: str) -> str:
    """What to type, in the current directory, to run a command on the crawl."""
    return command_in(db.folder, crawl_id if crawl_id != crawls.find(db).id else None, *arguments)


def command_in(folder: Path, older_crawl: int | None, *arguments: str) -> str:
    words = ["pipecrawl", *arguments]
    if older_crawl:
        words += ["--crawl", str(older_crawl)]
    if folder.resolve() != Path.cwd():
        words += ["--dir", folder.as_posix()]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
