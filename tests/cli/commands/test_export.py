import os
import sys

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_warc_is_not_written_to_a_terminal(run, work):
    ours, theirs = os.openpty()
    try:
        assert "binary" in work.run("export", "--format", "warc", stdout=theirs, expect=2).stderr
    finally:
        os.close(ours)
        os.close(theirs)
