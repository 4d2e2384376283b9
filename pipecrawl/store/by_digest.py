"""The folders beside the cache whose files are named by their SHA-256. It imports no SQLAlchemy."""

from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple


class DigestFolder(NamedTuple):
    name: str
    suffix: str

    def file(self, sha256: str) -> str:
        """Relative to the working folder."""
        return f"{self.name}/{sha256}{self.suffix}"

    def files(self, folder: Path) -> Iterator[Path]:
        """Only those with our kind of name, since a user may have had a folder of this name before."""
        return (folder / self.name).glob("[0-9a-f]" * 64 + self.suffix)

    def keep_only(self, folder: Path, digests: Container[str]) -> None:
        for file in self.files(folder):
            if file.stem not in digests:
                file.unlink(missing_ok=True)


HISTORY = DigestFolder("history", ".gz")
RENDERED = DigestFolder("rendered", ".html")
RENDERED_TYPE = "text/html; charset=utf-8"
RESOURCES = DigestFolder("resources", "")
