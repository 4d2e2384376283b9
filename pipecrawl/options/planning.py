"""From options and input files to a Plan. Every mistake is found here, before anything is written."""

import os
import ssl
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pipecrawl.errors import InputError
from pipecrawl.model.events import Note
from pipecrawl.model.text import counted
from pipecrawl.options import datfiles, merging, secrets
from pipecrawl.options.datfiles import LIMITS_FILE, SEEDS_FILE
from pipecrawl.options.definition import flag_of, read_options
from pipecrawl.options.files import read_input
from pipecrawl.options.plan import Plan
from pipecrawl.options.proxies import Proxies
from pipecrawl.options.saved import Saved, read_saved
from pipecrawl.options.saved_start import SavedStart
from pipecrawl.options.settings import OPTIONS, Settings
from pipecrawl.options.transports import require_installed
from pipecrawl.web.cookies import read_cookie_file, why_unused
from pipecrawl.web.urls import host_of, normalize, origin_of

_LIST_SUFFIXES = (".dat", ".txt", ".csv")
PAGE_LIMITS = ("max_pages", "max_per_host")


class Lists(NamedTuple):
    """Seeds and host limits that were typed into a form."""

    seeds: Sequence[datfiles.Seed]
    limits: dict[str, int | None]


class Planner:
    def __init__(
        self,
        folder: Path,
        options: Mapping[str, object],
        follows: bool = False,
        saved: Saved | None = None,
        lists: Lists | None = None,
    ) -> None:
        """`saved` stands in for the folder's pipecrawl.toml, and `lists` for its seeds.dat and limits.dat."""
        self._lists = lists
        self.notes: list[Note] = []
        if "follow" in options:
            raise InputError("Only pipecrawl.crawl() takes a follow function.", "follow")
        self.folder, self._given = folder, read_options(OPTIONS, options)
        self._given["follows"] = follows
        self.repeats: bool = self._given.pop("again", False)
        """Whether a new crawl is to repeat the latest one."""
        self._saved = SavedStart(saved or read_saved(folder), self.notes)

    def new(self, urls: Sequence[str], latest: Plan | None = None) -> Plan:
        """`latest` is the plan that --again repeats."""
        self._refuse_others("start")
        if urls and (self._given.get("seeds") or latest):
            raise InputError(f"Give either URLs or {'--again' if latest else '--seeds'}, not both.", "seeds")
        with self._saved.reporting():
            plan = self._based_on(latest, self._seeds(())) if latest else self._from_scratch(self._seeds(urls))
            # The form that repeats a crawl shows its page limits, so they stay.
            if _has_scope(plan) and not (latest and (self._lists or _has_scope(latest))):
                lifted: dict[str, Any] = dict.fromkeys(plan.defaults)
                plan = replace(plan, settings=replace(plan.settings, **lifted), defaults=())
            if latest and plan.limits != latest.limits:
                self._warn(*_overruling_limits(plan))
            return self._checked(plan)

    def continued(self, stored: Plan, urls: Sequence[str] = ()) -> Plan:
        """`urls` are added to the seeds."""
        self._refuse_others("resume")
        if self._given.get("strip_param", stored.settings.strip_param) != stored.settings.strip_param:
            raise InputError("--strip-param is fixed for the life of a crawl. Start a new one.", "strip_param")
        with self._saved.reporting():
            plan = self._checked(self._based_on(stored, self._seeds(urls)))
        if plan.limits != stored.limits:
            self._warn(*_overruling_limits(plan))
        stops_checking = stored.settings.finds_assets and not plan.settings.finds_assets
        return replace(plan, has_checked=True) if stops_checking else plan

    def _seeds(self, urls: Sequence[str]) -> Sequence[datfiles.Seed]:
        return self._lists.seeds if self._lists else list(map(_typed_seed, urls))

    def _refuse_others(self, command: str) -> None:
        for name, option in OPTIONS.items():
            if option.only_for not in (None, command) and (name in self._given or (name == "again" and self.repeats)):
                raise InputError(f"{flag_of(name)} is an option of {option.only_for}.", name)

    def _from_scratch(self, seeds: Sequence[datfiles.Seed]) -> Plan:
        given, saved = self._given, self._saved
        given |= saved.for_new_crawl(merging.overruled(given) | ({"urls", "seeds"} if seeds else set()))
        listed, defaults = given.pop("urls", ()), tuple(name for name in PAGE_LIMITS if name not in given)
        plan = self._with_limits(Plan(Settings(**given), (), defaults=defaults))
        plan = saved.with_logins(self._with_seeds(plan, seeds or listed or self._seeds_from(plan.settings.seeds)))
        return saved.remembered_in(plan if "header" in given else saved.with_header(plan))

    def _based_on(self, stored: Plan, seeds: Sequence[datfiles.Seed]) -> Plan:
        given, saved = self._given, self._saved
        wanted = [name for name in stored.needs if name not in stored.passed_over]
        given |= saved.for_stored_crawl(wanted, given)
        if given.get("sitemaps") is False:
            given.setdefault("trust_lastmod", False)
        defaults = tuple(name for name in stored.defaults if name not in given)
        plan = replace(stored, settings=replace(stored.settings, **given), defaults=defaults)
        if self._lists or given.get("limits") or given.get("no_limits"):
            plan = self._with_limits(plan)
        elif stored.limits_file and self._limits_differ(stored):
            self._warn(f"{stored.limits_file} has changed. To use it, give --limits {self.folder / stored.limits_file}")
        if "login" in wanted:
            plan = saved.with_logins(plan)
        if seeds or given.get("seeds"):
            plan = self._with_seeds(plan, [*seeds, *(self._seeds_from(given["seeds"]) if given.get("seeds") else ())])
        elif plan.limits.keys() != stored.limits.keys():
            # A file may narrow a crawl to other hosts on purpose, and scripts rely on that.
            self._check_listed(plan, needs_one=self._lists is not None)
        if "header" in wanted and "header" not in given:
            plan = saved.with_header(plan)
        secrets.require_needs(plan, bool(given.get("proxy")))
        saved.warn_of_edits(plan, given)
        if _has_scope(stored) and not (_has_scope(plan) or plan.settings.max_pages or "max_pages" in given):
            self._warn("No limit is left, so the crawl may never end. To set one, give --max-pages N")
        return plan

    def _with_seeds(self, plan: Plan, seeds: Sequence[datfiles.Seed]) -> Plan:
        strip, routes = plan.settings.strip_param, plan.settings.renders
        targets = [(normalize(seed.url, None, strip, routes), seed.login) for seed in seeds]
        spellings = dict.fromkeys([*plan.seeds, *(target.spelling for target, _ in targets if target)])
        logins = {origin_of(target.url): login for target, login in targets if target and login}
        plan = replace(plan, seeds=tuple(spellings), logins=plan.logins | logins)
        self._check_listed(plan, needs_one=True)
        return plan

    def _check_listed(self, plan: Plan, needs_one: bool) -> None:
        outside = [seed for seed in plan.seeds if not plan.is_listed(host_of(seed))]
        if needs_one and len(outside) == len(plan.seeds):
            cause = f"No seed's host is in {plan.limits_name}"
            raise InputError(f"{cause}. Add {host_of(outside[0])} to it, or give --no-limits.", "limits")
        for seed in outside[:10]:
            self._warn(f"The seed {seed} will not be fetched: its host is not in {plan.limits_name}.")
        if len(outside) > 10:
            self._warn(f"The same goes for {counted(len(outside) - 10, 'more seed')}.")

    def _seeds_from(self, name: str | None) -> list[datfiles.Seed]:
        path = Path(name) if name else self.folder / SEEDS_FILE
        if not name and not path.exists():
            raise InputError(f"There is no {path}. List URLs in it, one a line, or type: pipecrawl start URL", "seeds")
        seeds, warnings = datfiles.read_seeds(read_input(path, "seeds"), str(path))
        if not seeds:
            raise InputError(f"{path} has no URL. Add one a line, or type: pipecrawl start URL", "seeds")
        self._warn(*warnings)
        return seeds

    def _with_limits(self, plan: Plan) -> Plan:
        name = plan.settings.limits
        if self._lists:
            if plan.seeds and self._lists.limits == plan.limits:  # A stored crawl keeps its limits, and their file.
                return plan
            # Typed limits count as a file's only if it says the same.
            typed = replace(plan, limits=self._lists.limits, limits_file=plan.limits_file or self._stored_name(name))
            return replace(typed, limits_file=None) if self._limits_differ(typed) else typed
        if name and plan.settings.no_limits:
            raise InputError("--limits and --no-limits contradict each other. Give one.", "limits")
        if plan.settings.no_limits:
            return replace(plan, limits={}, limits_file=None)
        path = Path(name) if name else self.folder / LIMITS_FILE
        present = name or path.exists() or path.is_symlink()
        limits, warnings = datfiles.read_limits(read_input(path, "limits"), str(path)) if present else ({}, [])
        self._warn(*warnings)
        return replace(plan, limits=limits, limits_file=self._stored_name(name))

    def _stored_name(self, limits_file: str | None) -> str:
        """It is relative where it can be, so that a folder can be moved."""
        path = Path(limits_file or self.folder / LIMITS_FILE).absolute()
        return path.name if path.parent == self.folder.absolute() else str(path)

    def _limits_differ(self, stored: Plan) -> bool:
        path = self.folder / str(stored.limits_file)
        try:
            return (
                datfiles.read_limits(read_input(path, "limits"), str(path))[0] if path.exists() else {}
            ) != stored.limits
        except InputError:
            return True

    def _checked(self, plan: Plan) -> Plan:
        settings = plan.settings
        if settings.trust_lastmod and not settings.sitemaps:
            raise InputError("--trust-lastmod reads its dates from sitemaps. Give --sitemaps too.", "trust_lastmod")
        if self._given.get("wait_for") and not settings.renders:
            raise InputError("--wait-for applies only to rendered pages. Give --render auto too.", "wait_for")
        text = secrets.cookie_text(plan)
        source = settings.cookies if isinstance(settings.cookies, str) else "the jar"
        if settings.cookies and (cause := why_unused(read_cookie_file(text, source), plan.seeds, time.time())):
            self._warn(f"No cookie in {source} will be sent: {cause}.")
        proxies = Proxies(settings)
        if not settings.cluster:  # A cluster's workers go by their own variables and packages.
            require_installed(settings.transport)
            proxies.check(plan.seeds)
        if settings.ca_file:
            plan = replace(plan, settings=replace(settings, ca_file=str(Path(settings.ca_file).absolute())))
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(settings.ca_file)
            except OSError as error:
                cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
                raise InputError(f"Cannot use --ca-file {settings.ca_file}: {cause}.", "ca_file") from None
        for raised, other in (PAGE_LIMITS, PAGE_LIMITS[::-1]):
            if other in plan.defaults and raised in self._given and _above_default(settings, raised):
                self._warn(
                    f"{flag_of(other)} is still {getattr(settings, other)}, its default. Raise it too, or give none."
                )
        for name in ("include", "exclude"):
            for glob in filter(_matches_no_url, self._given.get(name, ())):
                wider = f"*{glob.rstrip('*')}*"
                self._warn(f"{flag_of(name)} {glob!r} matches nothing: a glob must cover the whole URL. Try {wider!r}.")
        return replace(plan, cookies=text, needs=secrets.needs_of(plan))

    def _warn(self, *warnings: str) -> None:
        self.notes += [Note(text, warning=True) for text in warnings]


def _has_scope(plan: Plan) -> bool:
    """Whether something other than a number of pages bounds the crawl."""
    settings = plan.settings
    return bool(plan.limits) or settings.max_hops is not None or settings.same_host or settings.same_site


def _overruling_limits(plan: Plan) -> Iterator[str]:
    """Warns of each page limit that keeps a listed host from reaching its own."""
    for name in PAGE_LIMITS:
        most = getattr(plan.settings, name)
        if most and (higher := [host for host, own in plan.limits.items() if own is None or own > most]):
            yield f"{flag_of(name)} is still {most:,}, which holds {higher[0]} back. Raise it too, or give none."


def _above_default(settings: Settings, name: str) -> bool:
    value = getattr(settings, name)
    return value is None or value > getattr(Settings, name)


def _matches_no_url(glob: str) -> bool:
    head, star, _ = glob.partition("*")
    return not any(head.startswith(scheme) or (star and scheme.startswith(head)) for scheme in ("http://", "https://"))


def _typed_seed(url: str) -> datfiles.Seed:
    if not isinstance(url, str):
        raise InputError(f"A seed must be text, not {type(url).__name__}. To pass a list, put a * before it.", "seeds")
    # Without this, `start seeds.dat` would look up a host of that name. Path.is_file would raise on a long URL.
    if url.lower().endswith(_LIST_SUFFIXES) and ("/" not in url or os.path.isfile(url)):  # noqa: PTH113
        raise InputError(f"{url} looks like a file, not a URL. To read seeds from it, give --seeds {url}", "seeds")
    try:
        return datfiles.parse_seed(url)
    except ValueError as error:
        raise InputError(f"Bad seed: {str(error).removesuffix('.')}.", "seeds") from None
