"""What the scenarios share: the options, scratch folders, and the findings so far."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from benchmarks.usage import Usage


class Failed(Exception):
    """A crawler or a server did not do the work, so there is nothing to measure."""


class Missing(Exception):
    """Something is not installed. The text says how to get it."""


@dataclass
class Bench:
    root: Path
    peers: list[str]
    runs: int | None
    quick: bool
    parts: list[str]
    failures: list[str] = field(default_factory=list)
    crawls: "dict[str, tuple[Usage, list[float]]]" = field(default_factory=dict)
    """By scenario: a pipecrawl run and when its pages were requested, for `storage` to look into."""
    _skipped: list[str] = field(default_factory=list)
    _targets: list[tuple[str, str, str, str]] = field(default_factory=list)

    def folder(self, name: str) -> Path:
        """An empty folder. A repeated run replaces the one before it."""
        path = self.root / name
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir(parents=True)
        return path

    def progress(self, text: str) -> None:
        print(f"[{text}]", file=sys.stderr, flush=True)

    def target(self, work: str, target: str, result: str, met: bool) -> None:
        self._targets.append((work, target, result, "not judged" if self.quick else "yes" if met else "**no**"))

    def skip(self, cause: str) -> None:
        if cause not in self._skipped:
            self._skipped.append(cause)
            self.progress(f"skipped {cause}")

    def fail(self, cause: str) -> None:
        self.failures.append(cause)
        self.progress(f"FAILED {cause}")

    def expect_same(self, what: str, found: Iterable[str], wanted: Iterable[str]) -> bool:
        ours, theirs = set(found), set(wanted)
        differences = [
            f"{len(items)} {kind}, such as {', '.join(sorted(items)[:5])}"
            for kind, items in (("missing", theirs - ours), ("extra", ours - theirs))
            if items
        ]
        if differences:
            self.fail(f"{what}: {'; '.join(differences)}")
        return not differences

    def conclude(self) -> None:
        if self._targets:
            print("\n## Targets")
            print_table(("Work", "Target", "Result", "Met"), self._targets)
        for title, lines in (("Skipped", self._skipped), ("FAILED: do not trust the figures above", self.failures)):
            if lines:
                print(f"\n## {title}\n", *(f"- {line}" for line in lines), sep="\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], note: str = "") -> None:
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    print()
    for row in cells:
        print("|", " | ".join(map(str.ljust, row, widths)), "|", flush=True)
    if note:
        print(f"\n{note}", flush=True)


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 1e7 else f"{size / 1e6:.1f} MB"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.2f} ms"
