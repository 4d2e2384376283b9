"""Which of the saved options apply beside those that were typed. The typed ones always win."""

import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pipecrawl.options.commands import Suffixes, format_of
from pipecrawl.options.datfiles import SEEDS_FILE, read_seeds
from pipecrawl.options.definition import key_of
from pipecrawl.options.files import read_input
from pipecrawl.options.saved import Saved
from pipecrawl.options.settings import OPTIONS
from pipecrawl.web.urls import normalize, origin_of

SECRETS = ("header", "cookies", "proxy")
_SECRET_HEADER = re.compile(r"[^:]*(?:auth|cookie|token|key|secret)[^$]*\Z", re.IGNORECASE)
_SECRET_PROXY = re.compile(r"[^$]*@")


def overruled(typed: Mapping[str, Any]) -> set[str]:
    """The typed options, and those that would contradict them."""
    rivals = {
        "urls": typed.get("seeds"),
        "no_limits": typed.get("limits"),
        "limits": typed.get("no_limits"),
        "same_site": typed.get("same_host"),
        "trust_lastmod": typed.get("sitemaps") is False,
        "wait_for": typed.get("render") == "never",
        "baseline": typed.get("save_baseline"),
    }
    return {*typed, *(name for name, is_contradicted in rivals.items() if is_contradicted)}


def asks_for_other_format(saved: Mapping[str, Any], typed: Mapping[str, Any], suffixes: Suffixes) -> bool:
    own, asked = _own_format(saved, suffixes), format_of(typed, suffixes)
    is_any_folder = (own, asked) == ("mirror", "markdown") and "format" not in typed
    return bool(asked) and own != asked and not is_any_folder


def for_output(saved: Mapping[str, Any], typed: Mapping[str, Any], suffixes: Suffixes) -> dict[str, Any]:
    """Those of a section that apply. Its format and its output go together, so that no file gets another format."""
    left_out = overruled(typed)
    if _own_format(saved, suffixes) and asks_for_other_format(saved, typed, suffixes):
        left_out |= {"format", "output"}
    return {name: value for name, value in saved.items() if name not in left_out}


def _own_format(saved: Mapping[str, Any], suffixes: Suffixes) -> str | None:
    return format_of(saved, suffixes) or ("table" if "table" in suffixes else None)


def is_for_these(saved: Saved, seeds: Iterable[str]) -> bool:
    """Whether the file's headers may go to these seeds: they are on the origins of the folder's own, or it has none."""
    own, path = saved.start.get("urls", ()), Path(saved.start.get("seeds") or saved.path.with_name(SEEDS_FILE))
    if not own and path.is_file():
        own = read_seeds(read_input(path, "seeds"), str(path))[0]
    return not own or _origins(seeds) <= _origins(seed.url for seed in own)


def logins_for(saved: Saved, seeds: Iterable[str]) -> dict[str, str]:
    """By origin, the passwords that the file's URLs carry for these seeds."""
    logins = {origin: login for url, login in saved.start.get("urls", ()) if login for origin in _origins([url])}
    return {origin: logins[origin] for origin in logins.keys() & _origins(seeds)} if logins else {}


def written_secrets(saved: Saved) -> Iterator[str]:
    """The keys that seem to hold a secret, though the file may well be shared or committed."""
    if any(map(_SECRET_HEADER.match, saved.start.get("header", ()))):
        yield "header"
    if _SECRET_PROXY.match(saved.start.get("proxy", "")):
        yield "proxy"
    if any(seed.login for seed in saved.start.get("urls", ())):
        yield "urls"


def digests(saved: Saved) -> dict[str, int]:
    """What `resume` compares, to tell that the file has been edited. No secret goes into them."""
    plain = {name: value for name, value in saved.start.items() if name in OPTIONS and OPTIONS[name].stored}
    if "urls" in saved.start:
        plain["urls"] = [seed.url for seed in saved.start["urls"]]
    # Of these only the presence counts. They may hold a secret, or a path that depends on the current directory.
    plain |= {name: None for name in (*SECRETS, "ca_file") if name in saved.start}
    return {name: zlib.crc32(ascii(value).encode()) for name, value in plain.items()}


def edited_keys(saved: Saved, before: Mapping[str, int], settled: Collection[str]) -> list[str]:
    now = digests(saved)
    return [key_of(name) for name in {**before, **now} if before.get(name) != now.get(name) and name not in settled]


def _origins(urls: Iterable[str]) -> set[str]:
    return {origin_of(target.url) for target in map(normalize, urls) if target}
