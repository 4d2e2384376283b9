"""A crawl of the manuals that is stopped and resumed has to end exactly as a calm one does."""

import random
import signal
import time
import zlib
from contextlib import closing
from pathlib import Path

from benchmarks.bench import Bench, Failed, print_table
from benchmarks.peers import commands
from benchmarks.running import LONGEST_RUN, PIPECRAWL, Command, measure, seeds_in, started
from benchmarks.scenarios import manuals
from benchmarks.servers import log, nginx
from benchmarks.servers.fence import Fence

SEED = 1
_RESUME = (*PIPECRAWL, "resume")


class Troubled:
    """One crawl, over several commands."""

    def __init__(self, server: nginx.Sites, fence: Fence, folder: Path) -> None:
        self.folder, self._server, self._fence = seeds_in(folder, server.seeds), server, fence
        self.hits: list[log.Hit] = []
        self._next = commands.whole_sites("pipecrawl")

    def stop_after(self, requests: int, number: signal.Signals) -> None:
        """Goes by progress, not by the clock, so that the signal finds a running crawl on any machine."""
        self.hits += self._server.take()
        with started(self._next, self.folder, self._fence.variables) as command:
            self._await(command, max(requests, len(self.hits) + 1))
            if number is signal.SIGKILL:
                command.kill()
            else:
                command.signal(number)
                command.finish(accept=(128 + number,))
        self._next = list(_RESUME)

    def kill_resume_after(self, seconds: float) -> None:
        with started(_RESUME, self.folder, self._fence.variables) as command:
            time.sleep(seconds)
            command.kill()

    def finish(self) -> None:
        measure(_RESUME, self.folder, self._fence.variables)
        self.hits += self._server.take()
        if strays := self._fence.take():
            raise Failed(f"pipecrawl tried to leave the manuals, first with {strays[0]}")

    def _await(self, command: Command, requests: int) -> None:
        give_up_at = time.monotonic() + LONGEST_RUN
        while len(self.hits) < requests:
            if command.process.poll() is not None or time.monotonic() > give_up_at:
                raise command.failure(f"made only {len(self.hits)} of the {requests} requests before its stop")
            time.sleep(0.005)
            self.hits += self._server.take()


def run(bench: Bench) -> None:
    kills, chance = 4 if bench.quick else 20, random.Random(SEED)
    with nginx.serving(bench) as server, closing(Fence(server.hosts)) as fence:
        calm = manuals.crawl(bench, server, "pipecrawl", bench.folder("kills/calm"))
        start_up = calm.hits[0].at - calm.usage.began

        killed = Troubled(server, fence, bench.folder("kills/killed"))
        for number, requests in enumerate(sorted(chance.sample(range(1, len(calm.hits) * 4 // 5), kills)), 1):
            if number % 4:
                killed.stop_after(requests, signal.SIGKILL)
            else:
                killed.kill_resume_after(chance.uniform(0, start_up))
        killed.finish()

        interrupted = Troubled(server, fence, bench.folder("kills/interrupted"))
        interrupted.stop_after(len(calm.hits) // 2, signal.SIGINT)
        interrupted.finish()

    wanted = _outcome(calm.folder)
    rows: list[tuple[object, ...]] = [("Calm", len(wanted["urls.dat"]), len(calm.hits), _repeats(calm.hits), "")]
    for title, crawl in ((f"Killed with -9, {kills} times", killed), ("Ctrl-C halfway", interrupted)):
        found = _outcome(crawl.folder)
        for part in wanted:
            if bench.expect_same(f"kills: {title}: {part}", found[part], wanted[part]) and found[part] != wanted[part]:
                bench.fail(f"kills: {title}: {part} has the right lines, but repeated or in another order")
        verdict, repeats = "the same" if found == wanted else "DIFFERENT", _repeats(crawl.hits)
        rows.append((title, len(found["urls.dat"]), len(crawl.hits), repeats, verdict))
        result = f"{verdict}; {repeats:,} requests repeated"
        bench.target(f"Manuals: {title}", "The `urls.dat`, report and files of a calm crawl", result, found == wanted)
    print_table(
        ("Crawl", "Lines in urls.dat", "Requests", "Repeated", "urls.dat, report and files"),
        rows,
        f"The moments are random, from seed {SEED}. Every fourth kill comes while `resume` is starting up.",
    )


def _outcome(folder: Path) -> dict[str, list[str]]:
    # Before `report`, which would mend the file.
    listed = sorted((folder / "cache/urls.dat").read_text().splitlines())
    measure([*PIPECRAWL, "report"], folder)
    files = [f"{file.name} {zlib.crc32(file.read_bytes())}" for file in sorted(folder.glob("cache/*.html"))]
    return {"urls.dat": listed, "the report": (folder / "stdout.txt").read_text().splitlines(), "the files": files}


def _repeats(hits: list[log.Hit]) -> int:
    return len(hits) - len({(hit.host, hit.target) for hit in hits})
