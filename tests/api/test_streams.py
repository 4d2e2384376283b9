import os
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads descriptors from /proc")

COMMAND = "import sys, pipecrawl.cli; sys.argv[1:] = ['start', {!r}]; pipecrawl.cli.main()"
API = "import pipecrawl; pipecrawl.start({!r}, log=print)"


@pytest.mark.parametrize("script", [COMMAND, API], ids=["command", "api"])
def test_no_file_or_pipe_takes_the_place_of_a_closed_standard_stream(work, site, script):
    page, found = site.routes[site.page("/").removeprefix(site.origin)], set()

    def look(hit):
        for each in (process, *process.children()):
            found.update(os.path.realpath(f"/proc/{each.pid}/fd/{number}") for number in range(3))
        return page

    site.routes["/"] = look
    process = work.launch(program=("-c", script.format(site / "")), preexec_fn=lambda: os.closerange(0, 3))
    work.wait(process)
    assert len(work.pages) == 1
    assert found == {os.devnull}
