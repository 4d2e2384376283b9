"""Which of the saved options apply beside those that were typed. The typed ones always win."""

import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from pipecrawl.options.commands import Suffixes, format_of
from pipecrawl.options.datfiles import Seed
from pipecrawl.options.definition import key_of
from pipecrawl.options.saved import Saved
from pipecrawl.options.settings import OPTIONS
from pipecrawl.web.urls import normalize, origin_of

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
        "save_baseline": typed.get("baseline"),
    }
    return {*typed, *(name for name, is_contradicted in rivals.items() if is_contradicted)}


def asks_for_other_format(saved: Mapping[str, Any], typed: Mapping[str, Any], suffixes: Suffixes) -> bool:
    own, asked = (each.get("format") or format_of(each.get("output"), suffixes) for each in (saved, typed))
    is_any_folder = (own, asked) == ("mirror", "markdown") and "format" not in typed
    return bool(asked) and own != asked and not is_any_folder


def for_output(saved: Mapping[str, Any], typed: Mapping[str, Any], suffixes: Suffixes) -> dict[str, Any]:
    """Those of a section that apply. Its format and its output go together, so that no file gets another format."""
    left_out = overruled(typed)
    if asks_for_other_format(saved, typed, suffixes) and (
        saved.get("format") or format_of(saved.get("output"), suffixes)
    ):
        left_out |= {"format", "output"}
    return {name: value for name, value in saved.items() if name not in left_out}


def is_for_these(saved: Saved, seeds: Iterable[str]) -> bool:
    """Whether all the seeds lie on the origins of the file's `urls`, or it has none. Only then do its headers apply."""
    own = _origins(seed.url for seed in saved.start.get("urls", ()))
    return not own or _origins(seeds) <= own


def logins_for(saved: Saved, seeds: Iterable[str]) -> list[Seed]:
    """Those of the file's URLs that carry a password for an origin of these seeds."""
    origins = _origins(seeds)
    return [seed for seed in saved.start.get("urls", ()) if seed.login and _origins([seed.url]) <= origins]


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
    for name in ("proxy", "ca_file"):  # One may hold a password, and the other depends on the current directory.
        plain.pop(name, None)
    return {name: zlib.crc32(ascii(value).encode()) for name, value in plain.items()}


def edited_keys(saved: Saved, before: Mapping[str, int], settled: Collection[str]) -> list[str]:
    now = digests(saved)
    return [key_of(name) for name in {**before, **now} if before.get(name) != now.get(name) and name not in settled]


def _origins(urls: Iterable[str]) -> set[str]:
    return {origin_of(target.url) for target in map(normalize, urls) if target}
