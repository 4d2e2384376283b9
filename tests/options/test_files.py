from pathlib import Path

import pytest

from pipecrawl import InputError
from pipecrawl.options import files
from pipecrawl.options.planning import Planner


@pytest.mark.parametrize("option", ["seeds", "limits", "cookies"])
@pytest.mark.parametrize("endless", [False, True])
def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch, option, endless):
    monkeypatch.setitem(files.MOST_MEGABYTES, option, 1)
    (tmp_path / "large").write_bytes(b"#" * (2**20 + 1))
    path = Path("/dev/zero") if endless else tmp_path / "large"
    if not path.exists():
        pytest.skip("this system has no endless device")
    with pytest.raises(InputError, match="is over 1 MB") as caught:
        Planner(tmp_path, {option: path}).new([] if option == "seeds" else ["a.example"])
    assert caught.value.option == option


def test_a_file_of_just_that_size_is_read(tmp_path, monkeypatch):
    monkeypatch.setitem(files.MOST_MEGABYTES, "seeds", 2)
    (tmp_path / "full").write_bytes(b"#" * 2**21)
    assert len(files.read_input(tmp_path / "full", "seeds")) == 2**21
