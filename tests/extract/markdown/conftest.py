import pytest

from pipecrawl.extract import html, markdown


def _read(body, links):
    document = html.parse(body.encode(), "text/html; charset=utf-8")
    markdown.prepare(document)
    # This stands for the search for the main content, which comes between the two steps.
    document.remove("head, script, svg, button, aside, [hidden], [aria-hidden=true], .sr-only")
    return markdown.render(document, "http://a.example/d/", links), document


@pytest.fixture
def written():
    return lambda body, links=True: _read(body, links)[0]


@pytest.fixture
def plain():
    return lambda body: markdown.plain(_read(body, True)[1])
