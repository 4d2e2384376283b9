"""Small pages, read as an export reads them."""

from pipecrawl.extract import text

PROSE = "Some words that make up the body of the page, well past the length of any menu."


def read(body, **selection):
    return text.read(body.encode(), "text/html; charset=utf-8", "http://a.example/d/p", text.Selection(**selection))


def markdown(body, **selection):
    return read(body, **selection).markdown
