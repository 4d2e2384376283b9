import pytest

from pipecrawl.extract import html, markdown

RADIO = "<input type=radio id={0}><label for={0}>{0}</label>"


@pytest.mark.parametrize(
    "page",
    [
        f"<div class=tab-set>{RADIO.format('A')}<div>one</div>{RADIO.format('B')}<div>two</div></div>",
        f"<div><div class=tabs>{RADIO.format('A')}{RADIO.format('B')}</div><div><p>one<p>two</div></div>",
        "<button role=tab aria-controls=a>A</button><button role=tab aria-controls=b>B</button>"
        "<div id=a>one</div><div id=b hidden>two</div>",
        "<ul role=tablist><li role=tab>A<li role=tab>B</ul>"
        "<div><div role=tabpanel>one</div><div role=tabpanel aria-hidden=true>two</div></div>",
        "<button data-bs-toggle=tab data-bs-target=#a>A</button><button data-bs-toggle=tab data-bs-target=#b>B</button>"
        "<div id=a>one</div><div id=b>two</div>",
        "<div><button class=tablinks>A</button><button class=tablinks>B</button></div>"
        "<div class=tabcontent>one</div><div class=tabcontent hidden>two</div>",
        "<ul><li><a data-toggle=tab href=#a>A</a><li><a data-toggle=tab href=#b>B</a></ul>"
        "<div id=a>one</div><div id=b>two</div>",
    ],
)
def test_each_tab_label_stands_before_its_panel(written, page):
    assert written(page) == "**A**\n\none\n\n**B**\n\ntwo"


def test_panels_lose_only_the_ids_that_sound_like_navigation():
    page = (
        b"<a role=tab href=#nav-home>A</a><a role=tab href=#reviews>B</a>"
        b"<div id=nav-tabContent><div id=nav-home>one</div><div id=reviews>two</div></div>"
    )
    markdown.prepare(document := html.parse(page, None))
    assert document.xpath("//@id") == ["reviews"]


def test_labels_that_match_no_panels_are_not_paired(written):
    page = "<div role=tablist><p role=tab>A<p role=tab>B<p role=tab>C</div><p role=tabpanel>one<p role=tabpanel>two"
    assert written(page) == "A\n\nB\n\nC\n\none\n\ntwo"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<div class='admonition tip'><p class=admonition-title>Tip<p>Wait.</div>Go.", "> **Tip**\n>\n> Wait.\n\nGo."),
        ("<section><aside class=sidebar><p class=sidebar-title>A<p>b</aside></section>", "> **A**\n>\n> b"),
        ("<aside class=sidebar><p>a</aside><div class=topic>b</div>", "b"),
        ("<div class=note><p>a</p><div class=tip>b</div></div>", "> a\n>\n> > b"),
        ("<div class=callout><div class=note>a</div></div>", "> a"),
        ("<aside class=callout><p>Wait.</aside>", "> Wait."),
        ("<div class=note><h3>Note</h3>Wait.</div>", "> ### Note\n>\n> Wait."),
        ("<details class=tip><summary>Tip</summary>Wait.</details>", "> **Tip**\n>\n> Wait."),
        ("<div class='alert alert-danger'>Hot.</div>", "> **Danger**\n>\n> Hot."),
        ("<div class=warning>Warning: hot.</div>", "> Warning: hot."),
        ("<div class=note><h1>Diary</h1>Rain.</div>", "# Diary\n\nRain."),
        ("<details><summary>Why?</summary>So.</details>", "**Why?**\n\nSo."),
        ("<dl><dt>Rye<dd>A grain.</dl>", "**Rye**\n\nA grain."),
        ("<p>a<br>b<br><br>c<br></p><form></form><p>d", "a  \nb\n\nc\n\nd"),
    ],
)
def test_blocks(written, page, expected):
    assert written(page) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "<ul><li><label><input type=checkbox checked></label>a<li><p><input type=checkbox> b</ul>",
            "- [x] a\n- [ ] b",
        ),
        ("<ul><li>a <input type=checkbox checked><li></ul>", "- a ☑"),
        ("<ul><li role=checkbox aria-checked=true>a<li data-checked=false><p>b</ul>", "- [x] a\n- [ ] b"),
        ("<ul><li data-checked=true><input type=checkbox checked>a<li role=radio aria-checked=true>b", "- [x] a\n- b"),
        ("<ol start=4><li>a<li value=5>b</ol>", "4. a\n5. b"),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1) b"),
        ("<ol type=i start=4><li>a</ol>", "- (iv) a"),
        ("<ol type=A><li><p>a<li>b</ol>", "- (A) a\n- (B) b"),
    ],
)
def test_list_items_keep_their_ticks_and_numbers(written, page, expected):
    assert written(page) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "In 1990<sup id=r><a href=#n>1</a></sup>(or so)"
            "<ol><li id=n><p>Maybe. <a href=#r>^</a><p>Or not.<li>Unused</ol>",
            "In 1990[^1] (or so)\n\n[^1]: Maybe.\n\n    Or not.\n\n2. Unused",
        ),
        (
            "A<a role=doc-noteref href=#n>[2]</a><aside class=footnote id=n><span class=label>[2]</span><p>B</aside>",
            "A[^2]\n\n[^2]: B",
        ),
        ("A<sup><a href=#n>3</a></sup><h2 id=n>B</h2>", "A<sup>[3](http://a.example/d/#n)</sup>\n\n## B"),
    ],
)
def test_footnotes(written, page, expected):
    assert written(page) == expected


@pytest.mark.parametrize(
    "tag", ["<ul><li>", "<blockquote>", "<table><tr><th>", "<b><div>", "<sup>", "<math><mrow>", "<div class=note>"]
)
def test_deep_nesting_loses_no_text_and_gives_no_html_blocks(written, tag):
    text = written(f"{tag}z" * 600)
    assert text.count("z") == 600 and "<" not in text.replace("<br>", "").replace("<sup>", "").replace("</sup>", "")
