"""Running `start` and `resume` as processes of their own, which outlive the console."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from pipecrawl.api.progress import WARNINGS_TO_STDOUT
from pipecrawl.errors import InputError, PipecrawlError
from pipecrawl.options import datfiles
from pipecrawl.options.datfiles import LIMITS_FILE, SEEDS_FILE
from pipecrawl.options.definition import flag_of, opposite_of
from pipecrawl.options.plan import Plan
from pipecrawl.options.planning import Planner
from pipecrawl.options.saved import read_saved
from pipecrawl.pipeline.messages import GRACE
from pipecrawl.store import crawls, database, lock
from pipecrawl.web.charsets import decode

_TYPED_LIMITS = "limits-console.dat"
"""This file stays in the folder, because `resume` compares a crawl's limits with the file that they came from."""
_LOG = ".pipecrawl-console.log"
_WARNINGS = ".pipecrawl-console-warnings.log"

_NORMAL_EXITS = (0, 130, 143)
_LONGEST_START = 60
_MOST_LINES_SHOWN = 20

if sys.platform == "win32":
    _DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
else:
    _DETACHED: dict[str, Any] = {"start_new_session": True}

Limits = Mapping[str, int | None]
Options = Mapping[str, str | bool]


class Output(NamedTuple):
    """The warnings of a crawl that the console launched or, if the crawl failed, the last lines that it printed."""

    crawl_id: int | None
    failed: bool
    lines: list[str]


def saved_text(folder: Path, field: str) -> str:
    """Returns the text of seeds.dat or limits.dat, to fill the field `seeds` or `limits` with."""
    path = folder / (SEEDS_FILE if field == "seeds" else LIMITS_FILE)
    try:
        return decode(path.read_bytes())
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise InputError(f"Cannot read {path.name}: {error.strerror}.", field) from None


def saved_options(folder: Path) -> dict[str, str]:
    """Returns what pipecrawl.toml sets, as a form would hold it. A flag that is off is left out."""
    saved = read_saved(folder).start
    values = {name: str(value).lower() for name, value in saved.items() if isinstance(value, int | float | None)}
    values = {name: text for name, text in values.items() if text != "false"}
    return values | ({"seeds": "".join(f"{seed.url}\n" for seed in saved["urls"])} if saved.get("urls") else {})


def _typed(name: str, value: str | bool) -> str:
    if isinstance(value, bool):
        return flag_of(name if value else opposite_of(name))
    return f"{flag_of(name)}={value}"


def limits_text(limits: Limits) -> str:
    return "".join(f"{host} {'none' if pages is None else pages}\n" for host, pages in limits.items())


def read_seeds(text: str) -> list[datfiles.Seed]:
    try:
        seeds = datfiles.read_seeds(text.encode(), "In")[0]
    except InputError as error:
        raise InputError(f"{error}.", "seeds") from None
    if not seeds:
        raise InputError("Give at least one URL to start from, such as https://example.org/", "seeds")
    return seeds


def read_limits(text: str) -> Limits:
    try:
        return datfiles.read_limits(text.encode(), "In")[0]
    except InputError as error:
        raise InputError(f"{error}.", "limits") from None


class Launcher:
    """`start` and `resume` check their input before they write to the folder, and return once the crawl runs."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._launch_lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._crawl_id: int | None = None
        self._crawls_at_exit: list[crawls.Crawl] | None = None
        self._stopping_until = 0.0

    def start(self, seeds: str, limits: str, options: Options) -> None:
        read_seeds(seeds)
        typed = read_limits(limits)
        try:
            as_saved = typed == read_limits(saved_text(self._folder, "limits"))
        except InputError:
            as_saved = False
        self._launch(None, seeds, None if as_saved else typed, options)

    def resume(self, crawl_id: int, seeds: str, limits: str, options: Options) -> None:
        """`seeds` is usually empty. It is needed only for seeds with passwords, which are not stored."""
        with database.open_reader(self._folder) as db:
            crawl = crawls.find(db, crawl_id)
        if seeds.strip():
            read_seeds(seeds)
        typed = read_limits(limits)
        self._launch(crawl, seeds, None if typed == Plan.from_json(crawl.settings).limits else typed, options)

    def stop(self) -> None:
        """Asks the folder's running crawl to stop, even if it was begun in a terminal."""
        if lock.is_busy(self._folder):
            lock.request_stop(self._folder)
            self._stopping_until = time.monotonic() + GRACE + 1

    @property
    def stopping(self) -> bool:
        return time.monotonic() < self._stopping_until

    def output(self) -> Output | None:
        """Returns None if there is nothing to show, or if another command has changed the crawls since."""
        process, crawls_at_exit = self._process, self._crawls_at_exit
        if process is None or (crawls_at_exit is not None and crawls_at_exit != self._crawls()):
            return None
        failed = crawls_at_exit is not None and process.returncode not in _NORMAL_EXITS
        lines = self._lines_of(_LOG if failed else _WARNINGS)[-_MOST_LINES_SHOWN:]
        if failed:
            lines.append(f"Its process ended with status {process.returncode}.")
        return Output(self._crawl_id, failed, lines) if lines else None

    def _launch(self, crawl: crawls.Crawl | None, seeds: str, limits: Limits | None, options: Options) -> None:
        """`limits` is None if the command should use its default: limits.dat, or the crawl's stored limits."""
        # Seeds may carry passwords, so they go neither on the command line nor into the folder.
        with self._launch_lock, TemporaryDirectory(prefix="pipecrawl-", ignore_cleanup_errors=True) as scratch:
            if lock.is_busy(self._folder):
                raise PipecrawlError("A crawl is running in this folder. Stop it, or let it end.")
            given, trial_limits = dict(options), Path(scratch, _TYPED_LIMITS)
            if seeds.strip():
                given["seeds"] = str(Path(scratch, SEEDS_FILE))
                Path(scratch, SEEDS_FILE).write_bytes(seeds.encode())
            if limits:
                given["limits"] = str(trial_limits)
                trial_limits.write_bytes(limits_text(limits).encode())
            elif limits is not None:
                given["no_limits"] = True
            self._check(crawl, given)
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
                if limits:
                    (self._folder / _TYPED_LIMITS).write_bytes(trial_limits.read_bytes())
                    given["limits"] = _TYPED_LIMITS
                flags = [_typed(name, value) for name, value in given.items()]
                self._run(["resume", f"--crawl={crawl.id}", *flags] if crawl else ["start", *flags], crawl)
            except OSError as error:
                raise PipecrawlError(f"Cannot begin in {self._folder}: {error.strerror}.") from None

    def _check(self, crawl: crawls.Crawl | None, given: Options) -> None:
        if database.exists(self._folder):
            database.check(self._folder)
        planner = Planner(self._folder, given)
        try:
            planner.continued(Plan.from_json(crawl.settings)) if crawl else planner.new(())
        except InputError as error:
            if error.option != "limits":
                raise
            # The syntax was checked before, so only this cause is left. The planner would name a temporary file.
            raise InputError("No seed's host is listed here. Add one, or empty this box.", "limits") from None

    def _run(self, arguments: Sequence[str], crawl: crawls.Crawl | None) -> None:
        before, self._process, self._stopping_until = self._crawls(), None, 0.0
        with (self._folder / _LOG).open("wb") as log, (self._folder / _WARNINGS).open("wb") as warnings:
            # -P keeps the folder's own files off the import path.
            command = [sys.executable, "-P", "-m", "pipecrawl", *arguments]
            process = subprocess.Popen(
                command,
                cwd=self._folder,
                env=os.environ | {WARNINGS_TO_STDOUT: "1"},
                stdin=subprocess.DEVNULL,
                stdout=warnings,
                stderr=log,
                **_DETACHED,
            )
        # The process prints its first line after it has read its input files and recorded the crawl.
        give_up = time.monotonic() + _LONGEST_START
        while process.poll() is None and time.monotonic() < give_up:
            if self._lines_of(_LOG) and lock.is_busy(self._folder):
                break
            time.sleep(0.05)
        begun = [crawl] if crawl else self._crawls()[len(before) :]
        self._crawl_id, self._crawls_at_exit, self._process = begun[0].id if begun else None, None, process
        threading.Thread(target=self._wait_for_exit, args=(process,), daemon=True).start()

    def _wait_for_exit(self, process: "subprocess.Popen[bytes]") -> None:
        process.wait()
        crawls_at_exit = self._crawls()
        if process is self._process:
            self._crawls_at_exit = crawls_at_exit

    def _crawls(self) -> list[crawls.Crawl]:
        try:
            with database.open_reader(self._folder) as db:
                return crawls.all_crawls(db)
        except PipecrawlError:
            return []

    def _lines_of(self, name: str) -> list[str]:
        try:
            return (self._folder / name).read_text("utf-8", "replace").splitlines()
        except OSError:
            return []
