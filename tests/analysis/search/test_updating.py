import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from pipecrawl.analysis import derived
from pipecrawl.analysis.search import updating
from pipecrawl.api import answers, searching
from pipecrawl.extract import profile
from pipecrawl.store import cache
from pipecrawl.store.index import file
from tests.support.corpus import doc
from tests.support.scripted import full, moved, short

WORDS = ["rye", "oat", "spelt", "wheat", "millet", "barley"]


def random_site(rng):
    paths = [f"/{number}" for number in range(8)]

    def page():
        links = "".join(f'<a href="{to}">{rng.choice(WORDS)}</a> ' for to in rng.sample(paths, 2))
        stub = doc("", head=f'<meta http-equiv="refresh" content="0; url={rng.choice(paths)}">')
        text = doc(" ".join(rng.choices(WORDS, k=3)), around=f"<nav>{links}</nav>")
        return rng.choice([text, text, text, text, stub, moved(rng.choice(paths)), 404])

    return {path: page() for path in paths}


def everything(corpus, crawl=None):
    return [list(corpus.opened.search(word, crawl=crawl)) for word in WORDS]


def from_nothing(corpus, crawl=None):
    (index := corpus.folder / "index.db").rename(kept := corpus.folder / "kept")
    answer = everything(corpus, crawl)
    kept.replace(index)
    return answer


@pytest.fixture
def read(monkeypatch):
    """The pages whose bodies have been read."""
    real, paths = profile.read, []
    monkeypatch.setattr(profile, "read", lambda *given: paths.append(short(given[2])) or real(*given))
    return paths


@pytest.mark.parametrize("seed", range(4))
def test_an_updated_index_answers_like_a_new_one(corpus, seed):
    rng = random.Random(seed)
    pages = random_site(rng)
    for night in range(1, 5):
        pages |= dict(rng.sample(sorted(random_site(rng).items()), 2))
        corpus.crawl(pages)
        if night == 3:
            answers.forget_crawls(corpus.folder, keep=1)
        assert everything(corpus) == from_nothing(corpus) != [[]] * len(WORDS)
    assert everything(corpus, 3) == from_nothing(corpus, 3)


def test_only_changed_pages_are_read_and_duplicates_shares_them(corpus, read):
    assert corpus.crawl({"/a": "rye", "/b": "oat"}).found("rye") == ["/a"]
    assert corpus.crawl({"/a": "rye", "/b": "spelt"}).found("spelt") == ["/b"]
    assert corpus.found("oat") == corpus.groups() == [] and corpus.found("oat", crawl=1) == ["/b"]
    assert read == ["/a", "/b", "/b"]


def test_a_resumed_crawl_is_searched_whole(corpus):
    assert len(corpus.crawl({"/a": "rye one", "/b": "rye two"}, max_pages=1).found("rye")) == 1
    corpus.resume(max_pages=None)
    assert len(corpus.found("rye")) == len(list(corpus.opened.rank())) == 2


def test_an_update_that_is_interrupted_at_any_commit_is_finished_by_the_next(corpus, read, monkeypatch):
    rng = random.Random(1)
    everything(corpus.crawl(random_site(rng)))
    corpus.crawl(random_site(rng))
    wanted, before, real = from_nothing(corpus), (corpus.folder / "index.db").read_bytes(), file.Index.writing
    monkeypatch.setattr(derived, "_PAGES_IN_A_COMMIT", 2)
    monkeypatch.setattr(updating, "_PAGES_IN_A_COMMIT", 2)

    def writing(index):
        if next(countdown) == 0:
            raise KeyboardInterrupt
        return real(index)

    monkeypatch.setattr(file.Index, "writing", writing)
    for commits in range(12):
        (corpus.folder / "index.db").write_bytes(before)
        countdown = iter(range(commits, -100, -1))
        read.clear()
        with pytest.raises(KeyboardInterrupt):
            corpus.found("rye")
        assert everything(corpus) == wanted and len(read) <= len(set(read)) + 2


def test_commands_at_once_on_different_crawls_each_get_their_own(corpus):
    corpus.crawl({"/old": "rye"}).crawl({"/new": "rye"})
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(lambda crawl: corpus.found("rye", crawl=crawl), [1, 2] * 8))
    assert found == [["/old"], ["/new"]] * 8
    with closing(sqlite3.connect(corpus.folder / "index.db")) as db:
        db.execute("INSERT INTO words (words) VALUES ('integrity-check')")


def test_a_page_without_a_copy_is_named_until_its_copy_is_back(corpus):
    corpus.crawl({"/a": "rye one", "/b": "rye two"})
    (copy := corpus.folder / cache.cache_file(full("/b"))).rename(away := corpus.folder / "away")
    for _ in range(2):
        hits = searching.search(corpus.folder, "rye", 10, None, (notes := []).append)
        assert len(hits) == 1 and "1 page could not be read" in notes[0] and "/b" in notes[0]
    away.rename(copy)
    assert corpus.found("rye") == ["/a", "/b"]
