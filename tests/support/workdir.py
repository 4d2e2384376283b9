"""A working folder, and the real command run in it."""

import contextlib
import os
import sqlite3
import subprocess
import sys

import psutil

NO_LIMITS = ["--max-pages", "none", "--max-per-host", "none"]


class Workdir:
    def __init__(self, path):
        self.path, self.running = path, []
        self.env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}

    def launch(self, *arguments, program=("-m", "pipecrawl"), **popen):
        command = [sys.executable, *program, *map(str, arguments)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.running.append(psutil.Popen(command, cwd=self.path, env=self.env, encoding="utf-8", **pipes | popen))
        return self.running[-1]

    def wait(self, process, expect=0):
        out, err = process.communicate(timeout=90)
        assert "Traceback" not in err, err
        assert process.returncode == expect, err
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def run(self, *arguments, expect=0, **options):
        return self.wait(self.launch(*arguments, **options), expect)

    def query(self, sql, *values):
        with contextlib.closing(sqlite3.connect(self.path / "crawl.db", timeout=10)) as db:
            return db.execute(sql, values).fetchall()

    def column(self, name):
        """A column of the latest crawl's `urls`, by URL."""
        return dict(self.query(f"SELECT url, {name} FROM urls WHERE crawl_id = (SELECT max(id) FROM crawls)"))

    @property
    def states(self):
        return self.column("state")

    @property
    def pages(self):
        return {url for url, state in self.states.items() if state == "crawled"}

    def clean_up(self):
        for process in self.running:
            kill_all(process)


def kill_all(process):
    """kill -9 for a command that a test launched, and for its children."""
    family = []
    with contextlib.suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
    for member in family:
        with contextlib.suppress(psutil.NoSuchProcess):
            member.kill()
    with contextlib.suppress(ValueError):
        process.communicate(timeout=30)
