"""What every child process does besides its job: leave signals to the supervisor, and die with it."""

import gc
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, MutableSequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing import parent_process
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NoReturn

from pipecrawl.errors import PipecrawlError, disk_trouble
from pipecrawl.pipeline.forking import drop_descriptors
from pipecrawl.pipeline.messages import Halt, Queues

SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass
class Child:
    """A child's own view of itself. Its module offers `run(child, setup)`."""

    module: str
    number: int
    folder: Path
    queues: Queues
    supervisor: "Connection[Any, Any]"
    pulse: MutableSequence[int]
    """One shared number that rises while the process is alive and not stuck."""
    slots: MutableSequence[int]
    """The keys of the URLs that it is working on, and zeros. The supervisor reads them after a death."""
    _sending: Any = field(default=None, init=False)

    def tell(self, message: object) -> None:
        with self._sending:
            self.supervisor.send(message)

    @contextmanager
    def working_on(self, keys: list[int]) -> Iterator[None]:
        """After an exception the keys stay, since the process is about to die of it."""
        keys = keys[: len(self.slots)]
        self.slots[: len(keys)] = keys
        yield
        self.slots[: len(keys)] = [0] * len(keys)

    def spawn(self, work: Callable[..., object], *arguments: object) -> None:
        threading.Thread(target=self._guard, args=(work, *arguments), daemon=True).start()

    def main_after_fork(self) -> NoReturn:
        parent = parent_process()
        assert parent
        # SimpleQueue offers no public way to its pipe.
        ends = [end for each in self.queues.all for end in (each._reader, each._writer)]  # type: ignore[attr-defined]
        drop_descriptors(keep=[parent.sentinel, *(end.fileno() for end in (self.supervisor, *ends))])
        self.main()

    def main(self) -> NoReturn:
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        if sys.platform == "linux":
            # With this policy a woken thread waits for its turn. Otherwise it takes the core, only to wait for the GIL.
            with suppress(OSError):
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        self._sending = threading.Lock()
        self.spawn(self._watch_parent)
        self._guard(self._run)
        os._exit(0)

    def _run(self) -> None:
        # Few of our objects form cycles, and the collector would walk the imported ones again and again.
        gc.disable()
        module = import_module(self.module)
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()
        module.run(self, self.supervisor.recv())

    def _guard(self, work: Callable[..., object], *arguments: object) -> None:
        """A thread that fails takes its process with it: a half-dead worker would stall the crawl."""
        try:
            work(*arguments)
            return
        except (EOFError, BrokenPipeError, ConnectionResetError):
            pass  # Another process has died, and the supervisor deals with that.
        except PipecrawlError as error:
            self._halt(str(error))
        except OSError as error:
            self._halt(disk_trouble(error, self.folder))
        except BaseException:
            traceback.print_exc()
        os._exit(1)

    def _halt(self, cause: str) -> None:
        with suppress(OSError):
            self.tell(Halt(cause))

    def _watch_parent(self) -> None:
        parent, first_parent = parent_process(), os.getppid()
        # If the caller's program has forked, its child keeps the sentinel open.
        while parent and not wait([parent.sentinel], timeout=0.2) and os.getppid() == first_parent:
            self.pulse[0] += 1
        os._exit(1)
