import pytest

from pipecrawl.store import cache


def test_a_hash_keeps_its_leading_zeros():
    names = [cache.cache_file(f"http://a.example/{number}") for number in range(300)]
    assert {len(name) for name in names} == {len("cache/.html") + 32}
    assert any(name.startswith("cache/0") for name in names)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_merging_keeps_foreign_lines_and_drops_repeats(tmp_path, encoding):
    (tmp_path / "cache").mkdir()
    (tmp_path / cache.URL_LIST).write_bytes("http://é/\r\n\r\nhttp://b/\r\nhttp://é/".encode(encoding))
    cache.merge_url_list(tmp_path, ["http://b/", "http://c/"])
    assert (tmp_path / cache.URL_LIST).read_bytes().decode() == "http://é/\nhttp://b/\nhttp://c/\n"


def test_a_stop_while_writing_leaves_the_old_list(tmp_path, monkeypatch):
    def stop(_):
        raise KeyboardInterrupt

    cache.merge_url_list(tmp_path, ["http://a/"])
    monkeypatch.setattr(cache.os, "fsync", stop)
    with pytest.raises(KeyboardInterrupt):
        cache.merge_url_list(tmp_path, ["http://b/"])
    assert {path.name: path.read_text() for path in (tmp_path / "cache").iterdir()} == {"urls.dat": "http://a/\n"}
