"""Client-rendered pages for the scripted web, and short ways to read what a crawl made of them."""

import pipecrawl
from tests.support.pages import PROSE
from tests.support.scripted import HOME, Answer, short

CDN = "http://cdn.example"


def shell(*scripts, **more):
    """Each page asks for /data/ITS_PATH, unless other scripts are named."""
    tags = "".join(f'<script src="{source}"></script>' for source in scripts or ("/app.js", "/dataPATH"))
    return Answer(f'<!doctype html><body><div id="app"></div>{tags}', **more)


def data(*links, text=PROSE, **more):
    anchors = "".join(f'<a href="{link}">link</a> ' for link in links)
    return Answer(f"<title>{text[:9]}</title><main><p>{text}</p>{anchors}</main>", **more)


def app(web, leaves=3, prefix=""):
    web.routes |= {"site.example": shell(), "/app.js": Answer("")}
    web.routes["/data/"] = data(*(f"{prefix}/{n}" for n in range(leaves)))
    web.routes |= {f"/data/{n}": data(text=f"Leaf {n}. {PROSE}") for n in range(leaves)}


def markdown(web, crawl=None):
    return {short(each.url): each.markdown for each in pipecrawl.open(web.folder).pages(crawl)}


def why(web, path):
    return pipecrawl.open(web.folder).why(HOME + path)
