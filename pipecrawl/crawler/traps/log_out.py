"""Links that would end the session of a crawl that is logged in."""

import re
from urllib.parse import unquote

from pipecrawl.web.urls import path_of

_NAMES = (
    "(?:my|do|user)?(?:log|sign)(?:me)?(?:out|off)",
    "(?:end|destroy|kill)sessions?|sessions?(?:end|destroy)",
    "abmelden|abmeldung|ausloggen|deconnexion|deconnecter|cerrarsesion|desconectar|uitloggen|afmelden|wyloguj|loggaut",
)
"""Written without the gaps between their words."""
_NAME = re.compile("|".join(_NAMES))
_OTHER_LABELS = "déconnexion|sedéconnecter|cerrarsesión|выйти|ログアウト|退出登录|登出|로그아웃"
_LABEL = re.compile(rf"(?:se|click(?:here)?to)?(?:{_NAME.pattern})(?:now|here)?|{_OTHER_LABELS}")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SUFFIX = re.compile(r"\.[a-z]{2,6}\Z")
_STATIC = (".png", ".svg", ".gif", ".jpg", ".webp", ".css", ".js")
"""Such a file is the icon or the code of the button, and not its target."""
_TOKEN = re.compile(r"(?=\D*+\d)[\w-]++")
_QUALIFIERS = frozenset(
    {"do", "user", "users", "customer", "member", "account", "auth", "action", "site", "admin", "session", "special"}
    | {"sso", "saml", "cas", "oidc", "oauth", "single", "global", "wp", "my", "force", "all", "now", "everywhere"}
    | {"j", "spring", "security", "spezial"}
)
"""Words that may stand beside the name. Any other makes it a topic, as in `logout-best-practices`."""
_TOPIC_PARAMETERS = ("q", "s", "query", "search", "term", "keyword", "keywords", "tag", "label", "topic", "highlight")
_TOPIC_FOLDERS = ("tag", "tags", "tagged", "topic", "topics", "search")
_MANUAL_FOLDERS = frozenset({"doc", "docs", "documentation", "manual", "reference", "src", "blob", "blog"})
"""Deep within one of these, the name is that of a chapter or a file."""


def is_address(url: str) -> bool:
    path, _, query = path_of(url).partition("?")
    if not query and path.endswith(_STATIC):
        return False
    segments = path.strip("/").split("/")
    if len(segments) > 1 and _TOKEN.fullmatch(segments[-1]):  # As in /logout/3f9a.
        segments.pop()
    is_topic = len(segments) > 1 and segments[-2].lower() in _TOPIC_FOLDERS
    is_topic |= not _MANUAL_FOLDERS.isdisjoint(segments[:-2])
    if not is_topic and (_is_name(segments[-1]) or _is_name("/".join(segments[-2:]))):
        return True
    pairs = (pair.partition("=") for pair in re.split("[&;]", query) if pair)
    return any(
        _is_name(name) or (name.lower() not in _TOPIC_PARAMETERS and _is_name(value)) for name, _, value in pairs
    )


def is_label(text: str) -> bool:
    """Whether a link's text says no more than "log out", perhaps with the user's name in brackets."""
    return len(text) < 60 and bool(_LABEL.fullmatch("".join(filter(str.isalpha, re.split(r"[(\[]", text.lower())[0]))))


def _is_name(text: str) -> bool:
    text = unquote(text)
    # A dot may end a file's name, as in logout.php, or begin an action's, as in user.logout.
    for each in {text, _SUFFIX.sub("", text)}:
        words = [word.lower() for word in _WORD.findall(each)]
        if _NAME.fullmatch("".join(words)) or _NAME.fullmatch("".join(w for w in words if w not in _QUALIFIERS)):
            return True
    return False
