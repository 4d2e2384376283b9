import pytest

LINES = [(1, "a"), (2, ""), (3, " b")]
SPHINX = "<div class=highlight-{}><div class=highlight><pre>{}</pre></div></div>"


@pytest.mark.parametrize(
    ("page", "language"),
    [
        ("<pre><code class='hljs language-C++'>x</code></pre>", "c++"),
        ("<pre data-lang=zig>x</pre>", "zig"),
        ("<pre class='brush: js;'>x</pre>", "js"),
        ("<pre class='rust example'>x</pre>", "rust"),
        ("<div class=language-nim><span class=lang>nim</span><pre>x</pre></div>", "nim"),
        (SPHINX.format("python3", "x"), "python"),
        (SPHINX.format("none", "x"), ""),
        (SPHINX.format("default", "make all"), ""),
        (SPHINX.format("default", "import os"), "python"),
        (SPHINX.format("default", "&gt;&gt;&gt; 1"), "pycon"),
        ("<figure class='highlight js'><pre>x</pre></figure>", "js"),
        ("<figure class='highlight wide'><pre>x</pre></figure>", ""),
        ("<div class=lang-en><pre lang=en>x</pre></div>", ""),
        ("<pre class=highlight-height>x</pre>", ""),
        ("<pre><code class=lang-auto>x</code></pre>", ""),
        ("<pre data-lang='a`b <i>'>x</pre>", ""),
    ],
)
def test_the_language_is_the_one_that_the_page_names(written, page, language):
    assert written(page).split("\n")[0] == f"```{language}"


@pytest.mark.parametrize(
    "page",
    [
        "<pre>\n\na\n\n&nbsp;b\n</pre>",
        "<pre>a<br><br> b<button>Copy</button></pre>",
        "<pre><div>a<br></div><div></div><div><div> b</div></div></pre>",
        "<pre><span class=line>a</span><span class=line></span><span class=line> b</span></pre>",
        "<pre><span class=line>a</span>\n<span class=line></span>\n<span class=line> b</span></pre>",
        "<pre><span class=linenos>7</span>a\n<span class=linenos>8</span>\n<span class=linenos>9</span> b</pre>",
        "<div><pre>a\n\n b</pre><div class=line-numbers-wrapper>1<br>2<br>3</div></div>",
        "<table><tr><td><pre>4\n5\n6</pre><td><pre>a\n\n b</pre></table>",
        "<table><tr><td class=gutter>1<td class=code><div>a</div><div></div><div> b</div></table>",
        "<table><tr><td class=blob-num><td class=blob-code>a<tr><td class=blob-num><td class=blob-code>"
        "<tr><td class=blob-num><td class=blob-code> b</table>",
        "<pre><div><i>1</i><i>a</i></div><div><i>2</i><i></i></div><div><i>3</i><i> b</i></div></pre>",
        "<pre>" + "".join(f"<span style='white-space:pre;user-select:none'>{n}</span>{x}\n" for n, x in LINES),
        "<pre>" + "".join(f"<span style='padding-left: 5px'>{n}</span>{x}\n" for n, x in LINES),
        "<div class=fragment>"
        + "".join(f"<div class=line><span class=lineno>{n}</span>&nbsp;{x}</div>\n" for n, x in LINES),
        "<div class=cm-editor><div class=cm-gutters>1</div><div class=cm-content>"
        + "".join(f"<div class=cm-line>{x or '<br>'}</div>" for _, x in LINES),
        "<div class=CodeMirror-code>"
        + "".join(
            f"<div><div class=CodeMirror-gutter-wrapper>{n}</div><pre class=CodeMirror-line>{x}</pre></div>"
            for n, x in LINES
        ),
        "<div style='white-space: pre'>a\n\n b</div>",
        "<blockquote><tt>a<br>\n<br>\n&nbsp;b</tt></blockquote>",
    ],
)
def test_lines_stay_and_their_numbers_go(written, page):
    assert written(page) == "```\na\n\n b\n```"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<pre class=line-numbers><code class=line-numbers>42</code></pre>", "```\n42\n```"),
        ("<pre>1</pre><pre class=line-numbers>1\n2</pre>", "```\n1\n```\n\n```\n1\n2\n```"),
        ("<p><span class=lineno>12</span> Verse</p><pre>x</pre>", "12 Verse\n\n```\nx\n```"),
        ("<pre>```\n2<sup>8</sup></pre>", "````\n```\n2^8\n````"),
        (
            "<pre><span class='line diff remove'>a</span>\n<span class='line diff add'>b</span></pre>",
            "```\n-a\n+b\n```",
        ),
        ("<pre><div><i>1</i><i> a</i></div><div><i>2</i><i> b</i></div></pre>", "```\n1 a\n2 b\n```"),
        (
            "<pre><div class='ec-line del'><div class=code>a</div></div><div class='ec-line ins'>b</div>",
            "```\n-a\n+b\n```",
        ),
        ("<pre>x = <span style=padding:1px>7</span></pre>", "```\nx = 7\n```"),
        ("<div class=fragment>A slide</div>", "A slide"),
        ("<code>a</code><code>b</code><code>c</code> <code>d</code>", "`abc` `d`"),
        ("<tt>a*</tt><code>b</code>", "`a*b`"),
        ("<p style='white-space:pre-wrap'>Dear <b>you</b>\nHello", "Dear **you**  \nHello"),
        ("<dl><dt class=sig>f(<em>*a_b</em>)<a class=headerlink href=#f>¶</a><dd>Adds.</dl>", "`f(*a_b)`\n\nAdds."),
        ("<div class=sig>Sent from my phone</div>", "Sent from my phone"),
    ],
)
def test_what_is_code_and_what_is_not(written, page, expected):
    assert written(page) == expected
