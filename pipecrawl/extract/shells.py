"""Tells whether a page looks empty without JavaScript."""

import re
from copy import deepcopy

from pipecrawl.extract.visible import Visible, furniture, size_of

_MOST_TEXT = 2000
_CAPTION = 30
"""The characters that may stand beside an app's place, such as the site's name."""
MOUNT_POINTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #q-app, #svelte, #react-root, #app-root, #application, #swagger-ui,"
    "app-root, redoc, ng-view, ui-view, [ng-view], [ui-view], [data-reactroot]"
)
_MEDIA = "img, video, audio, iframe, object, embed, canvas, textarea, input:not([type=hidden])"
_LOADING = re.compile(r"\W*+(?:loading|please wait|wird geladen|lädt|chargement|cargando|carregando|загрузка|加载中)\b")
_DEMAND = re.compile(r"enabl|requir|need|turn on|activ|aktiv|disabled|without")
_LONGEST_LOADING = 50
_LONGEST_DEMAND = 300


def is_shell(page: Visible) -> bool:
    loads_scripts = any(source for source, _ in page.scripts)
    if not page.scripts or page.size > (_MOST_TEXT if loads_scripts else _LONGEST_DEMAND):
        return False
    if page.body.parent is None:  # A frameset has no body.
        return False
    if page.size > _LONGEST_DEMAND and page.body.select_one(f"{MOUNT_POINTS}, noscript") is None:
        return False  # It has text of its own, and no place for an app.
    body = deepcopy(page.body)
    is_announced = any(map(_is_placeholder, body.stripped_strings))
    body.remove("noscript")
    places = body.select(MOUNT_POINTS)[:10]
    if empty := [place for place in places if _own_size(list(place.stripped_strings)) == 0]:
        # A spinner may stand in the app's place, but a picture elsewhere is content.
        for part in furniture(body) + (empty if is_announced else []):
            part.extract()
        return _own_size(list(body.stripped_strings)) <= _CAPTION and body.select_one(_MEDIA) is None
    if _own_size(list(body.stripped_strings)) > 0:
        return False
    if is_announced:
        return body.select_one("iframe, video") is None
    has_app = loads_scripts or "import" in page.code()
    return has_app and body.select_one(f"{_MEDIA}, svg, a[href]") is None


def is_loading(text: str) -> bool:
    return len(text) <= _LONGEST_LOADING and _LOADING.match(text.lower()) is not None


def _own_size(texts: list[str]) -> int:
    return sum(size_of(text) for text in texts if not _is_placeholder(text))


def _is_placeholder(text: str) -> bool:
    """Whether it only says that the page is loading, or that it needs JavaScript."""
    if len(text) > _LONGEST_DEMAND:
        return False
    text = text.lower()
    if "javascript" in text:
        return _DEMAND.search(text) is not None
    return is_loading(text)
