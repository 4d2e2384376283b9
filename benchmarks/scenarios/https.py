"""Many hosts over TLS: the costly things, loading authorities and shaking hands, should not be repeated."""

from collections import Counter
from importlib.util import find_spec
from pathlib import Path

from benchmarks.bench import Bench, Failed, Missing, print_table
from benchmarks.machine import CHECKOUT
from benchmarks.running import PIPECRAWL, measure, seeds_in
from benchmarks.servers import log, synthetic
from benchmarks.servers.web import Web, address


def run(bench: Bench) -> None:
    folder, hosts = bench.folder("https"), 20 if bench.quick else 200
    bundle, certificate = _issue(folder, hosts)
    web = Web(hosts, pages=10, certificate=certificate)
    with synthetic.serving(web) as server:
        command = [*PIPECRAWL, "start", "--same-host", "--threads", "16", "--ca-file", str(bundle)]
        (record := folder / "ca-loads.txt").touch()
        variables = {"PYTHONPATH": str(CHECKOUT / "benchmarks/hook"), "BENCH_CA_LOADS": str(record)}
        usage = measure(command, seeds_in(folder, server.seeds), variables)
        hits = server.take()
    bench.expect_same("https: pipecrawl", log.names(hits), web.names())
    loads = Counter(record.read_text().split())
    if not loads:
        raise Failed("no load of the CA bundle was seen, so the hook that counts them does not work")
    connections = Counter(host for host, _ in {(hit.host, hit.connection) for hit in hits})
    most_loads, most_connections = max(loads.values()), max(connections.values())
    print_table(
        ("Hosts", "Requests", "Connections", "Most to one host", "CA loads", "Most in one process", "Wall time"),
        [(hosts, len(hits), connections.total(), most_connections, loads.total(), most_loads, f"{usage.wall:.2f} s")],
    )
    work = f"HTTPS, {hosts} hosts"
    result = f"{loads.total()} in all, at most {most_loads} in a process"
    bench.target(work, "The CA bundle is loaded once a process", result, most_loads == 1)
    bench.target(
        work, "Connections are reused", f"{connections.total()} for {len(hits):,} requests", most_connections == 1
    )


def _issue(folder: Path, hosts: int) -> tuple[Path, Path]:
    """A CA bundle of the usual size with our own authority added, and one certificate for all the hosts."""
    if not find_spec("trustme"):
        raise Missing("trustme is not installed: `pip install -e '.[bench]'`")
    import certifi
    import trustme

    authority, bundle, certificate = trustme.CA(), folder / "bundle.pem", folder / "server.pem"
    bundle.write_bytes(Path(certifi.where()).read_bytes() + b"\n" + authority.cert_pem.bytes())
    certificate.write_bytes(authority.issue_cert(*map(address, range(hosts))).private_key_and_cert_chain_pem.bytes())
    return bundle, certificate
