"""One set of child processes with their queues. After any death the whole set is replaced.

A killed process can leave a shared queue's lock held for ever, so the supervisor never touches a queue.
It has a private pipe to each child, and reads shared numbers that need no lock.
"""

import multiprocessing
import os
import signal
import sys
import threading
import types
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, Self

from pipecrawl.errors import PipecrawlError
from pipecrawl.options.settings import Settings
from pipecrawl.pipeline import forking
from pipecrawl.pipeline.child import SIGNALS, Child
from pipecrawl.pipeline.messages import Queues
from pipecrawl.schedule.scheduler import BACKLOG
from pipecrawl.store import FILE_NAME

CONTEXT = multiprocessing.get_context("spawn")
_STARTING = threading.Lock()
_MODULES = {"cluster bridge": "cluster.bridge"}
"""Every other role has a module of its own name."""
TABS = 4
"""The pages that one renderer works on at a time."""


class Worker:
    """The supervisor's view of one child."""

    def __init__(self, role: str, number: int, slots: int, folder: Path, queues: Queues, context: Any) -> None:
        self.role = role
        self.pipe, far_end = context.Pipe()
        self._sending = threading.Lock()
        self._pulse: Any = context.RawArray("q", 1)
        self._slots: Any = context.RawArray("q", slots)
        module = f"pipecrawl.pipeline.{_MODULES.get(role, role)}"
        child = Child(module, number, folder, queues, far_end, self._pulse, self._slots)
        main = Child.main_after_fork if context.get_start_method() == "fork" else Child.main
        self.process = context.Process(target=main, args=(child,), name=f"pipecrawl {role}", daemon=True)
        self.process.start()
        far_end.close()
        self._sign_of_life, self._stuck_for = (0, 0), 0.0

    @property
    def keys(self) -> list[int]:
        """The keys of the URLs that it is working on."""
        return [key for key in self._slots if key]

    def send(self, message: object) -> None:
        """Any thread may call this, also after the worker's end."""
        with self._sending, suppress(OSError):  # Its death is noticed elsewhere.
            self.pipe.send(message)

    def close(self) -> None:
        self.process.join()
        with self._sending:
            self.pipe.close()

    def stuck_for(self, tick: float) -> float:
        """Seconds without a pulse or, for a parser, on one page.

        `tick` is the time since the last call. It counts as 1 s at most, so that a laptop's sleep is no hang.
        """
        page = self._slots[0] if self.role == "parser" else 0
        sign = (page, 0 if page else self._pulse[0])
        self._stuck_for = self._stuck_for + min(tick, 1) if sign == self._sign_of_life else 0
        self._sign_of_life = sign
        return self._stuck_for


class WorkerGroup:
    """The children import their libraries as soon as they exist, and work begins when storage is sent its setup."""

    def __init__(self, folder: Path, settings: Settings, fork: bool = False) -> None:
        """With `fork` they are forked, if that is safe: see `forking`."""
        if multiprocessing.current_process().daemon:
            raise PipecrawlError("A crawl starts processes, which a daemon process such as a Pool's worker may not do.")
        context: Any = multiprocessing.get_context("fork") if fork and forking.is_safe(folder / FILE_NAME) else CONTEXT
        cores = os.cpu_count() or 1
        fetchers = 1 if settings.cluster else settings.fetchers or max(1, min(4, cores // 3, settings.threads // 4))
        parsers = settings.parsers or max(1, min(4, cores // 2))
        renderers = max(1, min(4, cores // 4)) if settings.renders else 0
        jobs, orders = ([context.SimpleQueue() for _ in range(count)] for count in (fetchers, renderers))
        self._queues = Queues(jobs, context.SimpleQueue(), orders, context.SimpleQueue())
        self.children: list[Worker] = []
        roles = [("parser", number, 1) for number in range(parsers)]
        roles += [("cluster bridge" if settings.cluster else "fetcher", n, settings.threads) for n in range(fetchers)]
        roles += [("renderer", number, TABS) for number in range(renderers)]
        try:
            with isolated_start():
                for role in roles:
                    self.children.append(Worker(*role, folder, self._queues, context))
            for worker in self.children:
                worker.send(settings)
            if context is not CONTEXT:
                import_module("pipecrawl.store.database")  # Now storage and the supervisor share this slow import.
            with isolated_start():
                self.children.insert(0, Worker("storage", 0, settings.threads + BACKLOG, folder, self._queues, context))
        except BaseException:
            self.end()
            raise

    @property
    def storage(self) -> Worker:
        return self.children[0]

    def ask_to_stop(self) -> None:
        self.storage.send("stop")

    def listen(self, timeout: float) -> tuple[list[object], Worker | None]:
        """Messages from the children, and one that has died, if any. What a child sent before its death is included."""
        messages, dead = [], None
        wait([worker.pipe for worker in self.children], timeout)
        for worker in self.children:
            try:
                while worker.pipe.poll():
                    messages.append(worker.pipe.recv())
            except (EOFError, OSError):
                dead = dead or worker
        return messages, dead

    def end(self) -> None:
        with ExitStack() as browsers:
            for worker in self.children:
                if worker.role == "renderer":
                    from pipecrawl.browser.processes import ending_descendants

                    browsers.enter_context(ending_descendants(worker.process.pid))
                worker.process.kill()
        for worker in self.children:
            worker.close()
        for queue in self._queues.all:
            queue.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()


@contextmanager
def isolated_start() -> Iterator[None]:
    """Children inherit blocked signals, so a Ctrl-C during their imports prints no traceback. And they do not
    import the caller's main module, so a script needs no `if __name__ == "__main__"` guard.
    """
    with _STARTING:  # Another thread would otherwise take the stand-in for the real module.
        main, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
        if sys.platform != "win32":
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
        try:
            yield
        finally:
            sys.modules["__main__"] = main
            if sys.platform != "win32":
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
