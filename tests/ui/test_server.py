"""`pipecrawl ui` as a process."""

import os
import re
import signal
import threading

import pytest
import requests

from tests.support.server import eventually, linking, reply


def test_a_port_in_use(work, site):
    error = work.run("ui", "--port", site.port, expect=1).stderr
    assert f"Port {site.port} is in use" in error
    assert "--port" in error


@pytest.mark.skipif(os.name == "nt", reason="sends a signal to a process group")
def test_ctrl_c_ends_the_console_but_not_its_crawl(work, site, visitor):
    gate = threading.Event()
    site.routes["/"] = lambda hit: gate.wait(60) and reply(linking(site.page("/next")))
    (work.path / "click.py").write_text("raise SystemExit('a file of the working folder was imported')")
    console = work.launch("ui", "--port", "0", program=("-P", "-m", "pipecrawl"), start_new_session=True)
    address = console.stdout.readline().strip()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", address)
    with requests.Session() as session:
        session.trust_env = False
        token = re.search(r'name="token" value="(.+?)"', session.get(address).text)[1]
        session.post(address, {"token": token, "seeds": site / ""}).raise_for_status()
    eventually(lambda: site.paths)

    os.killpg(console.pid, signal.SIGINT)
    assert len(work.wait(console, expect=130).stderr.splitlines()) == 1
    gate.set()
    visitor.wait_for_the_crawl()
    assert work.query("SELECT status, pages FROM crawls") == [("finished", 2)]
