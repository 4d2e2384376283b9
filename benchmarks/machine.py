"""The hardware and versions that the figures belong to."""

import os
import platform
import re
import shutil
import sqlite3
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from benchmarks.bench import megabytes

CHECKOUT = Path(__file__).resolve().parent.parent


def find_program(name: str) -> str | None:
    return shutil.which(name) or shutil.which(name, path="/usr/sbin")


def describe() -> list[tuple[str, str]]:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    programs = []
    for name, flag in (("nginx", "-v"), ("wget", "--version"), ("wget2", "--version"), ("chromium", "--version")):
        if version := re.search(r"\d+\.[\d.]+", _output_of(name, flag)):
            programs.append(f"{name} {version[0]}")
    commit = re.fullmatch(r"\S+", _output_of("git", "describe", "--always", "--dirty"))
    return [
        ("Processor", f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores"),
        ("Memory", megabytes(memory)),
        ("Load average at the start", f"{os.getloadavg()[0]:.2f}"),
        ("System", f"Linux {platform.release()}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"),
        ("Crawler", _versions("pipecrawl", "requests", "urllib3", "pycurl", "SQLAlchemy", "turbohtml")),
        ("Commit", commit[0] if commit else "unknown"),
        ("Others", ", ".join(filter(None, (_versions("Scrapy", "crawlee", "playwright"), *programs)))),
    ]


def _versions(*packages: str) -> str:
    found = []
    for package in packages:
        with suppress(metadata.PackageNotFoundError):
            found.append(f"{package} {metadata.version(package)}")
    return ", ".join(found)


def _output_of(name: str, *arguments: str) -> str:
    if not (program := find_program(name)):
        return ""
    done = subprocess.run([program, *arguments], cwd=CHECKOUT, capture_output=True, text=True)
    return (done.stdout + done.stderr).strip()
