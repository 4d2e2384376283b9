"""From options and input files to a Plan. Every mistake is found here, before anything is written."""

import os
import ssl
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pipecrawl.errors import InputError
from pipecrawl.model.events import Note
from pipecrawl.model.text import counted
from pipecrawl.options import datfiles
from pipecrawl.options.files import read_input
from pipecrawl.options.plan import Plan, has_login
from pipecrawl.options.proxies import Proxies
from pipecrawl.options.settings import OPTIONS, Settings, flag_of, read_options
from pipecrawl.web.charsets import unmarked
from pipecrawl.web.cookies import read_cookie_file, why_unused
from pipecrawl.web.urls import host_of, normalize, origin_of

SEEDS_FILE, LIMITS_FILE = "seeds.dat", "limits.dat"
_LIST_SUFFIXES = (".dat", ".txt", ".csv")
_PAGE_LIMITS = ("max_pages", "max_per_host")


class Planner:
    def __init__(self, folder: Path, options: Mapping[str, object]) -> None:
        self.notes: list[Note] = []
        self._folder, self._given = folder, read_options(options)
        if self._given.get("limits") and self._given.get("no_limits"):
            raise InputError("--limits and --no-limits contradict each other. Give one.", "limits")
        if self._given.get("ca_file"):
            self._given["ca_file"] = str(Path(self._given["ca_file"]).absolute())

    def new(self, urls: Sequence[str]) -> Plan:
        for name in self._given:
            if OPTIONS[name].resume_only:
                raise InputError(f"{flag_of(name)} is an option of resume.", name)
        settings = Settings(**self._given)
        if urls and settings.seeds:
            raise InputError("Give either URLs or --seeds, not both.", "seeds")
        plan = self._with_limits(Plan(settings, ()))
        plan = self._with_seeds(plan, [_typed_seed(url) for url in urls] or self._seeds_from(settings.seeds))
        defaults = tuple(name for name in _PAGE_LIMITS if name not in self._given)
        if plan.limits or settings.max_hops is not None or settings.same_host or settings.same_site:
            lifted: dict[str, Any] = dict.fromkeys(defaults)
            plan = replace(plan, settings=replace(settings, **lifted))
        else:
            plan = replace(plan, defaults=defaults)
        return self._checked(plan)

    def continued(self, stored: Plan) -> Plan:
        given = self._given
        if given.get("strip_param", stored.settings.strip_param) != stored.settings.strip_param:
            raise InputError(
                "--strip-param is fixed for the life of a crawl. Begin a new one with start.", "strip_param"
            )
        defaults = tuple(name for name in stored.defaults if name not in given)
        plan = replace(stored, settings=replace(stored.settings, **given), defaults=defaults)
        if given.get("limits") or given.get("no_limits"):
            plan = self._with_limits(plan)
        elif stored.limits_file and self._limits_differ(stored):
            self._warn(
                f"{stored.limits_file} has changed. To use it, give --limits {self._folder / stored.limits_file}"
            )
        if given.get("seeds"):
            plan = self._with_seeds(plan, self._seeds_from(given["seeds"]))
        self._ask_for_secrets(plan)
        return self._checked(plan)

    def _with_seeds(self, plan: Plan, seeds: Sequence[datfiles.Seed]) -> Plan:
        strip, routes = plan.settings.strip_param, plan.settings.renders
        targets = [(normalize(seed.url, None, strip, routes), seed.login) for seed in seeds]
        spellings = dict.fromkeys([*plan.seeds, *(target.spelling for target, _ in targets if target)])
        logins = {origin_of(target.url): login for target, login in targets if target and login}
        plan = replace(plan, seeds=tuple(spellings), logins=logins)
        outside = [seed for seed in plan.seeds if not plan.is_listed(host_of(seed))]
        if len(outside) == len(plan.seeds):
            cause = f"No seed's host is listed in {plan.limits_file}"
            raise InputError(f"{cause}. Add {host_of(outside[0])} to it, or give --no-limits.", "limits")
        for seed in outside[:10]:
            self._warn(f"The seed {seed} will not be fetched: its host is not in {plan.limits_file}.")
        if len(outside) > 10:
            self._warn(f"The same goes for {counted(len(outside) - 10, 'more seed')}.")
        return plan

    def _seeds_from(self, name: str | None) -> list[datfiles.Seed]:
        path = Path(name) if name else self._folder / SEEDS_FILE
        if not name and not path.exists():
            raise InputError(f"There is no {path}. List URLs in it, one a line, or type: pipecrawl start URL", "seeds")
        seeds, warnings = datfiles.read_seeds(read_input(path, "seeds"), str(path))
        if not seeds:
            raise InputError(f"{path} has no URL. Add one a line, or type: pipecrawl start URL", "seeds")
        self._warn(*warnings)
        return seeds

    def _with_limits(self, plan: Plan) -> Plan:
        name = plan.settings.limits
        if plan.settings.no_limits:
            return replace(plan, limits={}, limits_file=None)
        path = Path(name) if name else self._folder / LIMITS_FILE
        present = name or path.exists() or path.is_symlink()
        limits, warnings = datfiles.read_limits(read_input(path, "limits"), str(path)) if present else ({}, [])
        self._warn(*warnings)
        path, folder = path.absolute(), self._folder.absolute()
        # Kept relative where it can be, so that a folder can be moved.
        return replace(
            plan, limits=limits, limits_file=str(path.relative_to(folder) if path.parent == folder else path)
        )

    def _limits_differ(self, stored: Plan) -> bool:
        path = self._folder / str(stored.limits_file)
        try:
            return (
                datfiles.read_limits(read_input(path, "limits"), str(path))[0] if path.exists() else {}
            ) != stored.limits
        except InputError:
            return True

    def _ask_for_secrets(self, plan: Plan) -> None:
        authorized = any(line.lower().startswith("authorization:") for line in plan.settings.header)
        have = {name for name, value in self._given.items() if value} | (
            {"login"} if plan.logins or authorized else set()
        )
        ways = {"login": "--seeds FILE with the seeds' passwords (or an Authorization --header)"}
        if missing := [ways.get(need, flag_of(need)) for need in plan.needs if need not in have]:
            raise InputError(f"This crawl used secrets, which are never stored. Give again: {' and '.join(missing)}.")

    def _checked(self, plan: Plan) -> Plan:
        settings = plan.settings
        if settings.trust_lastmod and not settings.sitemaps:
            raise InputError("--trust-lastmod reads its dates from sitemaps. Give --sitemaps too.", "trust_lastmod")
        if self._given.get("wait_for") and not settings.renders:
            raise InputError("--wait-for applies only to rendered pages. Give --render auto too.", "wait_for")
        # A cookie is sent back byte for byte, and headers are written as Latin-1.
        text = unmarked(read_input(Path(settings.cookies), "cookies")).decode("latin-1") if settings.cookies else ""
        if settings.cookies and (
            cause := why_unused(read_cookie_file(text, settings.cookies), plan.seeds, time.time())
        ):
            self._warn(f"No cookie in {settings.cookies} will be sent: {cause}.")
        if not settings.cluster:  # A cluster's workers go by their own variables.
            Proxies(settings.proxy).check(plan.seeds)
        if settings.ca_file:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(settings.ca_file)
            except OSError as error:
                cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
                raise InputError(f"Cannot use --ca-file {settings.ca_file}: {cause}.", "ca_file") from None
        for raised, other in (_PAGE_LIMITS, _PAGE_LIMITS[::-1]):
            if other in plan.defaults and raised in self._given and _above_default(settings, raised):
                self._warn(
                    f"{flag_of(other)} is still {getattr(settings, other)}, its default. Raise it too, or give none."
                )
        for name in ("include", "exclude"):
            for glob in filter(_matches_no_url, self._given.get(name, ())):
                wider = f"*{glob.rstrip('*')}*"
                self._warn(f"{flag_of(name)} {glob!r} matches nothing: a glob must cover the whole URL. Try {wider!r}.")
        secrets = {"header": settings.header, "cookies": settings.cookies, "proxy": has_login(settings.proxy)}
        needs = tuple(name for name, used in (secrets | {"login": plan.logins}).items() if used)
        return replace(plan, cookies=text, needs=needs)

    def _warn(self, *warnings: str) -> None:
        self.notes += [Note(text, warning=True) for text in warnings]


def _above_default(settings: Settings, name: str) -> bool:
    value = getattr(settings, name)
    return value is None or value > getattr(Settings, name)


def _matches_no_url(glob: str) -> bool:
    head, star, _ = glob.partition("*")
    return not any(head.startswith(scheme) or (star and scheme.startswith(head)) for scheme in ("http://", "https://"))


def _typed_seed(url: str) -> datfiles.Seed:
    if not isinstance(url, str):
        raise InputError(f"A seed must be text, not {type(url).__name__}. To pass a list: start(*urls)", "seeds")
    # Without this, `start seeds.dat` would look up a host of that name. Path.is_file would raise on a long URL.
    if url.lower().endswith(_LIST_SUFFIXES) and ("/" not in url or os.path.isfile(url)):  # noqa: PTH113
        raise InputError(f"{url} looks like a file, not a URL. To read seeds from it, give --seeds {url}", "seeds")
    try:
        return datfiles.parse_seed(url)
    except ValueError as error:
        raise InputError(f"Bad seed: {str(error).removesuffix('.')}.", "seeds") from None
