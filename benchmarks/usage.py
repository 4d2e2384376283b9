"""The CPU time and memory of a process group, read from /proc while it runs."""

import os
import re
import time
from bisect import bisect
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

ROLES = ("storage", "parsers", "fetchers", "supervisor")
_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
_HELPER = re.compile(rb"resource_tracker|cluster\.probe")
"""The children that are no workers."""


@dataclass
class Trace:
    """One process."""

    threads: int = 0
    helper: bool = False
    has_database: bool = False
    times: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)

    def cpu_at(self, moment: float) -> float:
        after = bisect(self.times, moment)
        if after in (0, len(self.times)):
            return self.cpu[-1] if after else 0
        share = (moment - self.times[after - 1]) / (self.times[after] - self.times[after - 1])
        return self.cpu[after - 1] + share * (self.cpu[after] - self.cpu[after - 1])


@dataclass
class Usage:
    leader: int
    began: float
    """By the wall clock, as in the servers' logs."""
    wall: float = 0
    cpu: float = 0
    """The kernel's own total for the command and the children that it waited for."""
    pss: int = 0
    """The largest sampled sum, with shared memory divided among those who share it."""
    rss: int = 0
    """The sum of each process's own peak: an upper bound, which counts shared memory again and again."""
    _traces: dict[int, Trace] = field(default_factory=dict)

    @property
    def ended(self) -> float:
        return self.began + self.wall

    def sample_cpu(self) -> None:
        for pid in members(self.leader):
            with suppress(OSError):
                stat = _stat(pid)
                helper = bool(_HELPER.search(Path(f"/proc/{pid}/cmdline").read_bytes()))
                trace = self._traces.setdefault(pid, Trace())
                trace.helper |= helper
                if pid != self.leader and not any(each.has_database for each in self._traces.values()):
                    trace.has_database = b"/crawl.db-shm" in Path(f"/proc/{pid}/maps").read_bytes()
                trace.threads = max(trace.threads, int(stat[17]))
                trace.times.append(time.time())
                trace.cpu.append(_cpu(stat))

    def sample_memory(self) -> None:
        pids = members(self.leader)
        self.pss = max(self.pss, sum(_size(pid, "smaps_rollup", "Pss") for pid in pids))
        self.rss = max(self.rss, sum(_size(pid, "status", "VmHWM") for pid in pids))

    def cpu_until(self, moment: float) -> float:
        return sum(trace.cpu_at(moment) for trace in self._traces.values())

    def cpu_by_role(self, start: float, end: float) -> dict[str, float]:
        """For pipecrawl. Storage is the child with the database, and fetchers have the most threads of the rest.

        A cluster's bridge counts as a fetcher.
        """
        roles = {pid: "storage" for pid, trace in self._traces.items() if trace.has_database}
        workers = {pid: t.threads for pid, t in self._traces.items() if not (pid in (self.leader, *roles) or t.helper)}
        roles |= {pid: "parsers" if n == min(workers.values()) else "fetchers" for pid, n in workers.items()}
        spent = dict.fromkeys(ROLES, 0.0)
        for pid, trace in self._traces.items():
            spent[roles.get(pid, "supervisor")] += trace.cpu_at(end) - trace.cpu_at(start)
        return spent


def members(group: int) -> list[int]:
    """The living processes of a group."""
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError):
            if os.getpgid(int(name)) == group and _stat(int(name))[0] != "Z":
                found.append(int(name))
    return found


def children(parent: int) -> set[int]:
    """Living or not yet waited for."""
    found = set()
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError):
            if int(_stat(int(name))[1]) == parent:
                found.add(int(name))
    return found


def cpu_of(pid: int) -> float:
    """The seconds that one process has used so far."""
    return _cpu(_stat(pid))


def _cpu(stat: list[str]) -> float:
    return (int(stat[11]) + int(stat[12])) / _TICKS_A_SECOND


def _stat(pid: int) -> list[str]:
    """The fields after the program's name, which may itself hold spaces."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def _size(pid: int, file: str, name: str) -> int:
    with suppress(OSError):
        if found := re.search(rf"^{name}:\s+(\d+) kB", Path(f"/proc/{pid}/{file}").read_text(), re.MULTILINE):
            return int(found[1]) * 1024
    return 0
