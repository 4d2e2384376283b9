import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pipecrawl.api import searching
from tests.support.corpus import Corpus, doc, words

PAGES = {
    "/join": "Call os.path.join, or __init__.",
    "/apart": "The path of the OS is to join an init system.",
    "/cpp": "Written in C++17.",
    "/sharp": "Written in C#.",
    "/c": "Written in C.",
    "/accents": "Un café à Łódź, in der Straße, με καφέ. Ｆｕｌｌ ﬁle, hy\xadphen, Brand™.",  # noqa: RUF001
    "/decomposed": "Cre\u0300me",
    "/chinese": "<p>黑麦面包很好吃。用Python写",
    "/reversed": "包面",
    "/japanese": "<ruby>東<rt>とう</rt>京<rt>きょう</rt></ruby>のガイド",
    "/korean": "서울에서 만나요",
    "/hindi": "हिन्दी किताब",
    "/daily": "Feed the sourdough daily.",
    "/yeast": "Baking daily with sourdough or fresh yeast.",
    "/names": "Set shared_buffers, or use a ThreadPoolExecutor.",
    "/operator": "Write a ->> b, with --dry-run.",
    "/code": "<pre><span class=lineno>1</span><span>import</span> <span>anti</span><span>gravity</span></pre>",
    "/parts": "<table><caption>Prices</caption><tr><td>left<td>right</table><p>noted<sup>1</sup><img alt=walrus src=w>",
    "/inside": "PyList_Append, apple_fresh and yeast_free, max_page_size",
    "/heading": "<h2>Fresh rye</h2><p>Bread is nice on the 21<sup>st</sup>. <img alt='&#xfdd0;x'>",
    "/sentences": "他在前面。包子很好吃",
    "/within": "我喜欢F++编程和F#7开发",
    "/cut": "的" * 997 + "keyword" + "的" * 99,
    "/menu": doc("Nothing.", around="<nav>zebra</nav><script>quagga</script>"),
}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return Corpus(tmp_path_factory.mktemp("queries")).crawl(PAGES)


@pytest.mark.parametrize(
    ("query", "wanted"),
    {
        "os.path.join": "/join",
        "os path join": "/join /apart",
        "os.path.split": "",
        "__init__": "/join",
        "c++": "/cpp",
        "C#": "/sharp",
        "C": "/c",
        **dict.fromkeys(("CAFE", "café", "lodz", "strasse", "καφε", "full", "file", "hyphen", "brand"), "/accents"),
        "crème": "/decomposed",
        "面包": "/chinese",
        "python写": "/chinese",
        "東京": "/japanese",
        "ｶﾞｲﾄﾞ": "/japanese",
        "カイト": "",
        "서울": "/korean",
        "किताब": "/hindi",
        "कातिब": "",
        "sourdough daily": "/daily /yeast",
        '"sourdough daily"': "/daily",
        "“sourdough daily”": "/daily",
        '"daily sourdough"': "",
        "daily -yeast": "/daily",
        'daily -"fresh yeast"': "/daily",
        'daily -"yeast fresh"': "/daily /yeast",
        "daily - yeast": "/yeast",
        "-yeast": "",
        "bake": "/yeast",
        "how do I feed a sourdough": "/daily",
        "the sourdough": "/daily",
        "shared buffers": "/names",
        "buffers": "/names",
        "thread pool executor": "/names",
        "->>": "/operator",
        "->": "",
        "--dry-run": "/operator",
        "import antigravity": "/code",
        "prices left noted walrus": "/parts",
        "pylist.append": "",
        '"fresh yeast"': "/yeast",
        "page_size": "",
        '"rye bread"': "",
        "21st": "/heading",
        "前面。包子": "/sentences",
        '"前面。包子。"': "/sentences",
        "f++": "/within",
        "f#": "/within",
        "keyword": "/cut",
        "zebra": "",
        "quagga": "",
    }.items(),
)
def test_what_a_query_finds_and_marks(corpus, query, wanted):
    notes = []
    hits = searching.search(corpus.folder, query, 10, None, notes.append)
    assert set(corpus.found(query)) == set(wanted.split()) and not (hits and notes)
    assert all(any(is_match for _, is_match in hit.snippet) for hit in hits)


@pytest.mark.parametrize(
    ("query", "wanted", "note"),
    [
        ("feed unicorns", ["/daily"], "only some"),
        ('"sourdough daily" unicorns baking', ["/daily"], "only some"),
        ('"no such phrase" feed', [], ""),
        ("feed unicorns -daily", [], ""),
        ("()", [], "no word"),
        (f"feed {words('w', 5000)}", ["/daily"], "at most 64 words"),
    ],
)
def test_a_query_that_is_not_answered_as_asked_gets_a_note(corpus, query, wanted, note):
    searching.search(corpus.folder, query, 10, None, (notes := []).append)
    assert corpus.found(query) == wanted and note in " ".join(notes) and bool(note) == bool(notes)


PIECES = [*"\"-*():^+{},.'\\_#\0\ud800\ue002\ue003\u0301é面 ", "AND", "NOT", "NEAR(", "title:", "daily", "c++"]


@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
@example("x" * 100_000)
@example("-a " * 500 + "daily")
def test_any_text_is_a_query(corpus, query):
    hits = searching.search(corpus.folder, query, 10, None, (notes := []).append)
    assert all(hit.score > 0 for hit in hits) and "index.db" not in " ".join(notes)
