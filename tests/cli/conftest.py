import pytest
from click.testing import CliRunner

from pipecrawl.cli.app import COMMANDS
from pipecrawl.errors import PipecrawlError
from tests.support.sketch import Sketch


@pytest.fixture
def run(tmp_path):
    hosts = {f"http://h{n}.example/": "queued" if n < 25 else "not_allowed" for n in range(30)}
    sketch = Sketch(tmp_path)
    sketch.crawl({"/": ["/a"], "/a": []})
    sketch.crawl({"/": list(hosts), **hosts}, status="interrupted")

    def run(name, *arguments, expect=0):
        [command] = [command for command in COMMANDS if command.name == name]
        result = CliRunner().invoke(command, [*arguments, "--dir", str(tmp_path)])
        if isinstance(error := result.exception, PipecrawlError):  # As `main` reports it.
            result.exit_code, result.stderr_bytes = error.exit_status, result.stderr_bytes + str(error).encode()
        elif not isinstance(error, SystemExit | None):
            raise error
        assert result.exit_code == expect, result.output
        return result

    return run
