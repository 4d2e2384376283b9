"""The real commands on a terminal of 80 columns."""

import contextlib
import os
import sys

import pytest

from tests.support.server import redirect

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


def on_terminal(work, *arguments):
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    process, shown = work.launch(*arguments, stdout=theirs, stderr=theirs), b""
    os.close(theirs)
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as screen:  # noqa: PTH123
        while piece := screen.read(4096):
            shown += piece
    process.wait()
    return shown.decode()


def test_a_crawl_shows_a_bar_and_the_answers_fit(work, site):
    site.routes["/an/old/address/that/moved"] = redirect("/a/rather/long/address/that/is/gone")
    site.page("/", *(site.page(f"/{n}", "/an/old/address/that/moved") for n in range(7)))
    shown = on_terminal(work, "start", site / "", "--same-host", "--max-pages", 9, "--delay", 0.1)
    assert "[####" in shown and " of 9 pages" in shown and "parser" not in shown
    broken = on_terminal(work, "broken")
    assert broken.count("that/is/gone") == 1 and "and on 2 more pages" in broken and "that/moved" in broken
    shown += broken + on_terminal(work, "status") + on_terminal(work, "why", site / "0")
    assert [line for line in shown.splitlines() if len(line) > 80] == []
    piped = work.run("broken", expect=3).stdout.splitlines()
    assert len(piped) == 9 and piped[0].split() == [
        "url",
        "http_status",
        "detail",
        "verdict",
        "source",
        "text",
        "linked",
    ]
