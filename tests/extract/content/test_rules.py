"""Each rule from both sides. "Probe" marks the text in question."""

import pytest

from tests.support.pages import PROSE, markdown

TEXT = f"<p>{PROSE}</p>" * 20
LINKS = "".join(f"<li><a href=/{n}>Probe number {n}</a></li>" for n in range(5))
CARDS = "".join(f"<div class=card><h3><a href=/{n}>Probe story {n}</a></h3><p>A teaser.</p></div>" for n in range(3))
POSTS = "".join(f"<div class=comment><p>Probe {n}. {PROSE * 9}</p></div>" for n in range(4))


def article(within="", after=""):
    return f"<main><article><h1>Rye</h1>{TEXT}{within}<p>The end.</p></article>{after}</main>"


LEFT_OUT = {
    "share buttons": article("<div class=share-buttons><a href=/s>Probe</a></div>"),
    "name in camel case": article("<div class=Post_shareBar__x1><a href=/s>Probe</a></div>"),
    "newsletter": article(f"<div class=newsletter><h3>Probe</h3><p>{PROSE}</p><form><input></form></div>"),
    "button": article("<button>Probe</button>"),
    "label for screen readers": article("<p><a href=/x>More<span class=sr-only>Probe</span></a></p>"),
    "table of contents": article("<ul class=toc><li><a href=#a>Probe</a></ul>"),
    "related links": article(f"<aside><ul>{LINKS}</ul></aside>"),
    "invitation": article(f"<div><h2>You may also like</h2><ul>{LINKS}</ul></div>"),
    "cards": f"<h1>Rye</h1><div>{CARDS}</div><div>{TEXT}</div>",
    "links beside the text": f"<div><h1>Rye</h1></div><div><ul>{LINKS}</ul></div><div>{TEXT}</div>",
    "comments": article(after=f"<section id=comments><h2>Probe</h2>{POSTS}</section>"),
    "comments on a short article": f"<article><h1>Rye</h1><p>{PROSE}</p></article><div class=comments>{POSTS}</div>",
    "comments with code": article(after="<div class=comments><pre>Probe</pre></div>"),
    "box after the text": f"<div><h1>Rye</h1>{TEXT}</div><div class=x><h4>Probe</h4><p>{PROSE}</p></div>",
    "skip link": f"<a href=#text>Probe</a><h1>Rye</h1><p>{PROSE}</p>",
    "cookie banner": f"<div role=dialog><p>Probe {PROSE * 5}</p></div><h1>Rye</h1><p>{PROSE}</p>",
    "long footer": f"<h1>Rye</h1><p>{PROSE}</p><footer><p>Probe {PROSE * 5}</p></footer>",
    "footer in the article": f"<main><article><h1>Rye</h1><p>{PROSE}</p><footer>Probe</footer></article></main>",
    "closing line": f"<h1>Rye</h1><p>{PROSE}</p><p><i>Last updated on 3 May 2020 by Probe</i></p>",
    "edit link": article("<a class=edit-this-page href=/e>Probe</a>"),
    "next page": article("<div class=prev-next><a href=/n>Probe</a></div>"),
    "menu laid out as a table": article("<div class=navfooter><table><tr><th><a href=/n>Probe</a></table></div>"),
    "label without a link": article("<div class=byline>Probe</div><div class=lastmod>Probe</div>"),
    "date in an aside": article("<aside class=source-file><span>Probe 26, 2026</span></aside>"),
    "promotion without a link": article("<div class=share-buttons>Probe</div><div class=newsletter>Probe</div>"),
    "label of buttons": article("<div class=share>Probe <button>X</button></div>"),
    "bare invitation": article(f"<h2>Related articles</h2><ul>{LINKS}</ul>"),
    "skip link in a list": f"<ul><li><a href=/p#m>Skip to main Probe</a></ul><h1>Rye</h1><p>{PROSE}</p>",
    "counted comments": f"<h1>Rye</h1>{TEXT}<section id=comments><h2>3 Comments</h2><p>Probe</p></section>",
    "comments in a category": f"<body class=category-discussion>{article(after=f'<div id=comments>{POSTS}</div>')}",
    "box with a link after the text": f"<main><h1>Rye</h1><div>{TEXT}</div><div class=x>Probe <a href=/x>Buy</a></div>",
    "box of facts beside the page": f"{article()}<aside><dl><dt>Probe<dd>1</dl></aside>",
}
KEPT = {
    "date on a page without main": "<h1>Rye</h1><p>Due: <time class=date>Probe</time>",
    "question after the text": f"<main><div>{TEXT}</div><div class=x><button>Probe?</button>Probe</div></main>",
    "plain box after the text": f"<main><h1>Rye</h1><div>{TEXT}</div><div class=x><h2>Probe</h2>Probe</div></main>",
    "second box of a kind": f"<h1>Rye</h1><div class=message>{TEXT}</div><div class=message>Probe</div>",
    "date in a short line": article(
        "<ul><li><span class=date>Probe</span> War</ul><p>Due: <time class=date>Probe</time>"
    ),
    "plain box with a suspect name": article("<div class='plan popular'>Probe</div><ul class=menu><li>Probe</ul>"),
    "total": article("<table><tr><td>Rye<td>3<tr class=table-footer><td>Probe<td>3</table>"),
    "box of facts": article("<aside><dl><dt>Probe<dd>1</dl></aside><form><b class=price>Probe</b><input></form>"),
    "comment of an API": article("<div class=tsd-comment><p>Probe</p></div>"),
    "replies": f"<h1>Rye</h1><div>{TEXT * 4}</div><div id=replies>{POSTS}</div>",
    "question on a button": article("<button>Probe</button><div hidden>Thirty days.</div>"),
    "rating": article("<p>Rated <span class=sr-only>Probe 4 out of 5</span>"),
    "heading in a header": f"<div><h1>Rye</h1>{TEXT}<header><h2>Probe</h2></header><p>More.</p></div>",
    "section that sounds like an invitation": article("<div><h2>Other items to pack</h2><img src=i><p>Probe</p></div>"),
    "lead above main": f"<div><h1>Rye</h1><p>Probe</p></div><main>{TEXT}</main>",
    "article without paragraphs outside main": f"<main>Search</main><article>{PROSE * 9}<br>Probe</article>",
    "text outside a main that is only a title": f"<main><h1>Rye</h1></main><div><p>Probe {PROSE}</p></div>",
    "forum": f"<h1>Rye</h1><div class=comments>{POSTS}</div>",
    "forum with a long first post": f"<body class=forum><h1>Rye</h1>{TEXT * 4}<div class=comments>{POSTS}</div>",
    "declared answers": f"<div itemtype=https://schema.org/QAPage><h1>Rye</h1>{TEXT * 4}{POSTS}</div>",
    "listing": f"<h1>Stories</h1><p>{PROSE}</p><div><div>{CARDS}</div></div>",
    "listing with a suspect name": "<h1>Offers</h1>" + "".join(f"<div class=promo>Probe {n}</div>" for n in range(9)),
    "cards within the text": article(f"<div>{CARDS}</div>"),
    "index": f"<h1>Index</h1><nav><ul>{LINKS}</ul></nav>",
    "index with a lead": f"<main><h1>Index</h1><p>All of it.</p><div class=menu><ul>{LINKS}</ul></div></main>",
    "contents of other pages": article(f"<ul class=toc>{LINKS}</ul>"),
    "contents beside the text": f"<div><h1>Rye</h1>{TEXT}</div><div class=toc><ul>{LINKS}</ul></div>",
    "cell without a header": article("<table><tr><td class=date>Probe<td><a class=button href=/x>Probe</a></table>"),
    "recipe": f"<main><h1>Rye</h1><p>Crisp.</p><div class=cookie><p>Probe {PROSE}</p></div></main>",
    "see also": article(f"<section><h2>See also</h2><ul>{LINKS}</ul></section>"),
    "footnote": article("<aside class=footnote><a href=#r>1</a> Probe</aside>"),
    "remark": article("<aside class=sidebar><p class=sidebar-title>Probe</p><p>A remark.</p></aside>"),
    "source of a quotation": article("<blockquote>Bake.<footer>Probe</footer></blockquote>"),
    "name within a sentence": article(f"<p>{PROSE} <span class=author>Probe</span> <button>Probe</button></p>"),
    "comment in code": article("<pre><div class=comment>Probe</div></pre>"),
    "cell": article("<table><tr><th>Day<tr><td class=date>Probe</table>"),
    "table with a suspect name": article("<div id=filters><table><tr><th>Probe<td><a href=/x>X</a></table></div>"),
    "code with a suspect name": article("<div class=modal><pre>Probe</pre></div>"),
    "name of a state": article("<div class=has-sidebar>Probe</div>"),
    "form around the page": f"<h1>Rye</h1><form>{TEXT}Probe</form>",
    "last short section": f"<div class=a><h2>Long</h2>{TEXT}</div><div class=b><h2>Probe</h2></div>",
    "notes after the text": f"<div><h1>Rye</h1>{TEXT}</div><div class=footnotes>Probe</div>",
    "short reply": f"<h1>Rye</h1><div class=post>{TEXT}</div><div class=post>Probe</div>",
    "last sentence about dates": f"{TEXT}<p>Last modified dates are compared by Probe to 1 second.</p>",
    "date within the text": article("<p>Last updated in 2020, the Probe recipe is old.</p>"),
}


@pytest.mark.parametrize("name", LEFT_OUT)
def test_furniture_is_left_out(name):
    text = markdown(LEFT_OUT[name])
    assert "Probe" not in text and "# Rye" in text and PROSE in text


@pytest.mark.parametrize("name", KEPT)
def test_content_is_kept(name):
    assert markdown(KEPT[name]).count("Probe") == KEPT[name].count("Probe")


@pytest.mark.parametrize("attribute", ["id", "class"])
@pytest.mark.parametrize("name", ["comments", "cookies", "related-work", "share", "sidebar-api"])
def test_a_section_may_have_any_name(attribute, name):
    section = f"<section {attribute}={name}><h2>Probe</h2><p>What it is for.</p></section>"
    for page in (article(section), f"<h1>Rye</h1>{TEXT}{section}"):
        assert "## Probe\n\nWhat it is for." in markdown(page)


@pytest.mark.parametrize(
    ("line", "stays"),
    [
        ("This page was generated on 2026-12-26.", False),
        ("Generated by Doxygen 1.9 on Sat Dec 26 2026", False),
        ("Last build: 26.12.2026", False),
        ("Updated 3 days ago", False),
        ("Page generated in 0.023 seconds", False),
        ("Zuletzt aktualisiert am 26. Dezember", False),
        ("Copyright 2026 The Bakery", False),
        ("Built at Belfast on 31 May 1911", True),
        ("Updated guidance is expected in 2027.", True),
        ("Copyright in the song expired in 1998.", True),
    ],
)
def test_a_last_line_goes_only_if_it_dates_the_page(line, stays):
    assert markdown(f"<main><h1>Rye</h1>{TEXT}<p>{line}</p></main>").endswith(line) is stays


def test_a_copy_for_another_screen_goes_but_a_repeated_remark_stays():
    box = f"<div><p>Probe {PROSE}</p><p>{PROSE}</p></div>"
    assert markdown(f"<div><h1>Rye</h1></div>{box}{box}").count("Probe") == 1
    assert markdown(article(box * 2)).count("Probe") == 2
