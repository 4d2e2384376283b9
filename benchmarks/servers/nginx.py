"""Sites behind nginx, each on an address of its own: Debian's Python, PostgreSQL and SQLite manuals, or others."""

import re
import shutil
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from benchmarks.bench import Bench, Missing
from benchmarks.machine import find_program
from benchmarks.running import Command, started
from benchmarks.servers.log import Hit

MANUALS = {
    "python3.11-doc": Path("/usr/share/doc/python3.11/html"),
    "postgresql-doc-15": Path("/usr/share/doc/postgresql-doc-15/html"),
    "sqlite3-doc": Path("/usr/share/doc/sqlite3"),
}
_CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 512; }}
http {{
    types {{
        text/html html htm; text/plain txt; text/css css; image/svg+xml svg; text/javascript js; application/json json;
    }}
    default_type application/octet-stream;
    log_format hits '$msec $server_addr $status $connection $request_uri';
    access_log access.log hits;
    log_not_found off;
    sendfile on;
    tcp_nopush on;
    keepalive_requests 1000000;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    {servers}
}}
"""


class Sites:
    def __init__(self, hosts: list[str], port: int, log: Path) -> None:
        self.hosts, self.port = hosts, port
        self.seeds = [f"http://{host}:{port}/index.html" for host in hosts]
        self._log, self._read = log, 0

    def take(self) -> list[Hit]:
        """The requests since the last call."""
        with self._log.open("rb") as file:
            file.seek(self._read)
            text = file.read()
        text = text[: text.rfind(b"\n") + 1]
        self._read += len(text)
        lines = (line.split(" ", 4) for line in text.decode().splitlines())
        return [Hit(float(at), float(at), host, target, int(code), int(n)) for at, host, code, n, target in lines]


@contextmanager
def serving(bench: Bench) -> Iterator[Sites]:
    """The manuals."""
    folder, roots = bench.folder("nginx"), {}
    for number, (package, root) in enumerate(MANUALS.items(), 1):
        if (root / "index.html").exists():
            roots[f"127.99.0.{number}"] = _excerpt(root, folder / package) if bench.quick else root
        else:
            bench.skip(f"the manual in {root}: `apt-get install {package}`")
    if not roots:
        raise Missing("none of the manuals is installed")
    with serving_sites(folder, {host: f'root "{root}";' for host, root in roots.items()}) as sites:
        yield sites


@contextmanager
def serving_sites(folder: Path, directives: Mapping[str, str]) -> Iterator[Sites]:
    """Takes the directives of each address's `server` block."""
    if not (nginx := find_program("nginx")):
        raise Missing("nginx is not installed: `apt-get install nginx-light`")
    hosts = list(directives)
    with socket.create_server((hosts[0], 0)) as probe:
        port = probe.getsockname()[1]
    servers = "\n    ".join(f"server {{ listen {host}:{port}; {text} }}" for host, text in directives.items())
    (folder / "nginx.conf").write_text(_CONFIGURATION.format(servers=servers))
    with started([nginx, "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"], folder) as command:
        _await_listening(command, folder / "nginx.pid")
        yield Sites(hosts, port, folder / "access.log")


def _await_listening(command: Command, pid_file: Path) -> None:
    """nginx writes the file once it holds its ports."""
    give_up_at = time.monotonic() + 20
    while not pid_file.exists():
        if command.process.poll() is not None or time.monotonic() > give_up_at:
            raise command.failure("did not start")
        time.sleep(0.02)


def _excerpt(root: Path, copy: Path) -> Path:
    """The front page and the short pages that it links to. Links to the rest answer 404."""
    linked = re.findall(r"""href=["'](\w[\w/-]*\.html)""", (root / "index.html").read_text(errors="replace"))
    short = [name for name in linked if (root / name).is_file() and (root / name).stat().st_size < 16_000]
    for name in ("index.html", *short[:20]):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(root / name, copy / name)
    return copy
