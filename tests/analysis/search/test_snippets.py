import pytest

from tests.support.corpus import doc, words
from tests.support.scripted import short

FILLER = f"<p>{words('w', 400)}</p>"


@pytest.mark.parametrize(
    ("markup", "link"),
    [
        ('<h2 id="own">Storing</h2><p>Keep rye dry.', "/#own"),
        ('<section id="outer"><div><h2>Storing</h2></div><p>Keep rye dry.</section>', "/#outer"),
        ('<h2><a name="inner"></a>Storing</h2><p>Keep rye dry.', "/#inner"),
        ('<a name="before"></a><h2>Storing</h2><p>Keep rye dry.', "/#before"),
        ('<h2 id="above">Storing</h2><h3>Dry</h3><p>Keep rye dry.', "/#above"),
        ('<h2 id="beside">Baking</h2><p>Hot.<h2>Storing</h2><p>Keep rye dry.', "/"),
        ('<div id="box"><p>Hot.<h2>Storing</h2><p>Keep rye dry.</div>', "/"),
        ('<section id="step"><p>Step 1<h2>Storing</h2><p>Keep rye dry.</section>', "/#step"),
        ('<h2>Storing</h2><a id="after" href="#x"></a><p>Keep rye dry.', "/#after"),
        ('<details id="faq"><summary>How?</summary><p>Keep rye dry.</details>', "/#faq"),
        ('<dl><dt id="term">rye<dd>A grain.</dl>', "/#term"),
        ('<table><tr><td>oat<tr><td><a id="row"></a>rye</table>', "/#row"),
        ('<h2 id="a b&quot;é">Rye</h2>', "/#a%20b%22%C3%A9"),
        ('<h2 id="a">One</h2><p>Rye, rye.<h2 id="b">Rye</h2><p>A grain.', "/#b"),
    ],
)
def test_the_link_leads_to_the_section_that_matched(corpus, markup, link):
    hit = corpus.crawl({"/": f"<h1>Bread</h1>{FILLER}{markup}"}).best("rye")
    assert (short(hit["url"]), short(hit["link"])) == ("/", link) and "**rye**" in hit["snippet"].lower()


def test_a_qualified_name_that_only_an_id_has(corpus):
    corpus.crawl({"/": f'{FILLER}<dl><dt id="c.Config.verbose">int verbose<dd>Says more.</dl>'})
    assert corpus.best("Config.verbose")["link"].endswith("#c.Config.verbose")


@pytest.mark.parametrize(
    ("query", "other"), [("page_size", "page_size_limit"), ("json.dumps", "json.dump"), ("c#", "C")]
)
def test_a_similar_name_does_not_take_the_link(corpus, query, other):
    corpus.crawl({"/": f'{FILLER}<h2 id="a">Use {other}</h2>{FILLER}<h2 id="b">Use {query}</h2>'})
    assert corpus.best(query)["link"].endswith("#b")


def test_a_match_in_the_title_or_a_link_is_shown(corpus):
    corpus.crawl({"/a": doc("Opening words", "Rye"), "/b": doc("x", around='<nav><a href="/a">An oat</a></nav>')})
    assert corpus.best("rye")["snippet"] == "**Rye** Opening words"
    assert corpus.best("oat")["snippet"] == 'Linked as "An **oat**". Opening words'


def test_a_page_that_is_named_so_is_shown_from_its_top(corpus):
    corpus.crawl({"/": doc('<p>Rye is a grain.<h2 id="more">More</h2><p>Rye, rye and rye.', "Rye | Bakery")})
    assert short(corpus.best("rye")["link"]) == "/"


@pytest.mark.parametrize(
    ("text", "query", "snippet"),
    [
        ("Baked, baking and a bakery", "bake", "**Baked**, **baking** and a bakery"),
        ("A cat in a category", "cat", "A **cat** in a category"),
        ("One copy, two copies", "copy", "One **copy**, two **copies**"),
        ("rye bread, or bread of rye", '"rye bread"', "**rye bread**, or bread of rye"),
        ("Le Café, déjà", "cafe deja", "Le **Café**, **déjà**"),
        ("黑麦面包很好吃", "面包", "黑麦**面包**很好吃"),
        ("C, C# and C++", "c++", "C, C# and **C++**"),
        ("os.path.join(path)", "os.path.join", "**os.path.join**(path)"),
    ],
)
def test_the_matches_are_marked_in_the_text_as_it_is_written(corpus, text, query, snippet):
    assert corpus.crawl({"/": text}).best(query)["snippet"] == snippet


def test_the_snippet_is_the_stretch_with_most_of_the_words(corpus):
    corpus.crawl({"/": f"<p>rye {words('a', 2000)} dark rye and caraway {words('b', 2000)} caraway"})
    snippet = corpus.best("caraway rye")["snippet"]
    assert "dark **rye** and **caraway**" in snippet and len(snippet) < 230
    assert snippet.startswith("... a") and snippet.endswith(" ...")
