"""Real Dask schedulers and workers, with every port on 127.0.0.1."""

import json
import os
import subprocess
import sys
import threading
from contextlib import closing, suppress

import psutil
import pytest
import trustme

from tests.support.server import eventually
from tests.support.workdir import kill_all

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]

FENCE = """
import os, sys
def hook(event, arguments):
    place = arguments[1] if event in ("socket.bind", "socket.connect", "socket.sendto") else None
    if isinstance(place, tuple) and not place[0].startswith("127.") and (event, place[0]) != ("socket.bind", "::1"):
        with open(os.environ["STRAYS"], "a") as log:
            print(event, place, sys.argv, file=log)
        raise OSError("not on loopback")
sys.addaudithook(hook)
"""


class Cluster:
    def __init__(self, path, scheme="tcp"):
        pytest.importorskip("distributed", reason="the cluster extra is not installed")
        self.path, self.workers = path, []
        self.env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        # The scheduler needs no pipecrawl.
        bare = self.env | self.impostor("raise ModuleNotFoundError('pipecrawl')")
        file = path / "scheduler.json"
        options = ["--port", "0", "--protocol", scheme, "--scheduler-file", file]
        self.scheduler = self._launch("scheduler", *options, env=bare)
        eventually(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_workers(self, count=1, options=(), **env):
        """Returns when the scheduler lists them. `options` are those of `dask worker`."""
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", self.path, *options]
        wanted = self._registrations() + count
        added = [self._launch("worker", self.address, *options, env=self.env | env) for _ in range(count)]
        self.workers += added
        eventually(lambda: self._registrations() >= wanted)
        return added

    def as_another_user(self, code):
        """Runs Python that has `distributed` and a `client` of its own."""
        code = f"import distributed; client = distributed.Client({self.address!r}); {code}"
        subprocess.run([sys.executable, "-c", code], env=self.env, check=True, timeout=60)

    def impostor(self, code):
        """The environment in which `import pipecrawl` runs this code instead."""
        folder = self.path / f"impostor-{len(list(self.path.glob('impostor-*')))}"
        folder.mkdir()
        (folder / "pipecrawl.py").write_text(code)
        return {"PYTHONPATH": os.pathsep.join([str(folder), self.env["PYTHONPATH"]])}

    def sender(self, hit):
        """The process that made a request, while its connection is open."""
        for worker in self.workers:
            with suppress(psutil.Error):
                # On Windows a virtual environment's python is only a launcher.
                for process in (worker, *worker.children(recursive=True)):
                    if any(each.laddr.port == hit.port and each.raddr for each in process.net_connections()):
                        return process
        return None

    @property
    def scratch(self):
        """One folder for each actor that is alive."""
        return list(self.path.glob("*/worker-*/pipecrawl-*"))

    def close(self):
        for process in (*self.workers, self.scheduler):
            kill_all(process)

    def _registrations(self):
        return (self.path / "scheduler.log").read_text().count("Register worker")

    def _launch(self, role, *options, env):
        command = [sys.executable, "-m", "dask", role, *LOOPBACK, *map(str, options)]
        with (self.path / f"{role}.log").open("a") as log:
            return psutil.Popen(command, cwd=self.path, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)


@pytest.fixture(scope="module", autouse=True)
def loopback_only(tmp_path_factory):
    """Dask likes to look for an outward address. Any process of these tests that tries is refused and reported."""
    folder = tmp_path_factory.mktemp("fence")
    (folder / "sitecustomize.py").write_text(FENCE)
    (folder / "strays").touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        patch.setenv("STRAYS", str(folder / "strays"))
        patch.syspath_prepend(folder)
        yield
    assert (folder / "strays").read_text() == ""


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler with no workers yet."""
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as made:
        yield made


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """A cluster of two that speaks only TLS, for tests that do it no harm."""
    folder, authority = tmp_path_factory.mktemp("pair"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "member.pem")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION", "True")
        patch.setenv("DASK_DISTRIBUTED__COMM__TLS__CA_FILE", str(folder / "ca.pem"))
        for role in ("SCHEDULER", "WORKER", "CLIENT"):
            patch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT", str(folder / "member.pem"))
        with closing(Cluster(folder, "tls")) as shared:
            shared.add_workers(2)
            yield shared


@pytest.fixture
def watched(work):
    """Launches pipecrawl with its stderr in a file: gives the process, and a function that reads the file."""

    def launch(*arguments):
        log = work.path / "stderr.txt"
        with log.open("w") as file:
            return work.launch(*arguments, stderr=file), lambda: log.read_text()

    return launch


@pytest.fixture
def gate():
    """An event for routes to wait on. It opens when the test ends."""
    event = threading.Event()
    yield event
    event.set()
