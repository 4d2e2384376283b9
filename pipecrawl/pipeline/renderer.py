"""A renderer process: shows fetched pages in a browser, and asks storage for whatever else that wants."""

import asyncio
import hashlib
from contextlib import suppress
from functools import partial
from itertools import count

from pipecrawl.browser.chromium import Chromium
from pipecrawl.browser.finding import find_browser
from pipecrawl.browser.load import Document, Load, NotRendered, Response
from pipecrawl.errors import PipecrawlError
from pipecrawl.extract import rendered, text
from pipecrawl.model.exchange import Headers, header
from pipecrawl.model.rendering import Cancel, Order, Render, Rendered, Served, Wanted
from pipecrawl.options.settings import Settings
from pipecrawl.pipeline.channel import Sender
from pipecrawl.pipeline.child import Child
from pipecrawl.pipeline.parser import read_page
from pipecrawl.store.by_digest import RENDERED_TYPE


def run(child: Child, settings: Settings) -> None:
    asyncio.run(_Renderer(child, settings, Chromium(find_browser(), settings.user_agent)).run())


class _Renderer:
    """All of it runs on the event loop, except for the threads that read and write the queues."""

    def __init__(self, child: Child, settings: Settings, chromium: Chromium) -> None:
        self._child, self._settings, self._chromium = child, settings, chromium
        self._to_storage = Sender(child.queues.inbox, child.spawn)
        self._free_tabs, self._numbers = asyncio.Semaphore(len(child.slots)), count()
        self._renders: dict[int, asyncio.Task[None]] = {}
        self._asked: dict[int, dict[int, asyncio.Future[Served]]] = {}
        """By the job's id, and then by the request's number."""

    async def run(self) -> None:
        self._failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        # A browser that dies leaves failed futures behind. `Chromium` deals with its death, so they are not logged.
        asyncio.get_running_loop().set_exception_handler(lambda *_: None)
        self._child.spawn(self._read_orders, asyncio.get_running_loop())
        await asyncio.gather(self._failure, self._chromium.watch_memory())

    def _read_orders(self, loop: asyncio.AbstractEventLoop) -> None:
        while True:
            loop.call_soon_threadsafe(self._take, self._child.queues.orders[self._child.number].get())

    def _take(self, orders: list[Order]) -> None:
        for order in orders:
            match order:
                case Render():
                    self._renders[order.job_id] = asyncio.create_task(self._serve(order))
                case Served() if answer := self._asked.get(order.job_id, {}).pop(order.number, None):
                    answer.set_result(order)
                case Cancel() if order.job_id in self._renders:
                    self._renders[order.job_id].cancel()

    async def _serve(self, order: Render) -> None:
        slots = self._child.slots
        try:
            async with self._free_tabs:
                slots[slot := list(slots).index(0)], self._asked[order.job_id] = order.key, {}
                with suppress(asyncio.CancelledError):
                    self._to_storage.send(await self._render(order))
                slots[slot] = 0
        except Exception as error:  # No page is to blame for it, so the process ends.
            self._failure.set_exception(error)
        finally:
            del self._renders[order.job_id]
            for number, answer in self._asked.pop(order.job_id, {}).items():
                answer.set_result(Served(order.job_id, number))

    async def _render(self, order: Render) -> Rendered:
        loads: list[Load] = []

        def new_load() -> Load:
            loads.append(Load(order.url, page, self._settings, partial(self._fetch, order.job_id)))
            return loads[-1]

        try:
            body, content_type = (self._child.folder / order.file).read_bytes(), header(order.headers, "content-type")
            page = Response(200, (("Content-Type", rendered.type_for_browser(body, content_type)),), body)
            result, document = self._read(order, body, await self._chromium.render(new_load))
        except PipecrawlError:
            raise
        except Exception as error:  # One bad page never stops a crawl.
            result = Rendered(order.job_id, problem=str(error) if isinstance(error, NotRendered) else repr(error))
        else:
            (self._child.folder / order.output).write_bytes(document)
            result = result._replace(problem=loads[-1].excess)
        return result._replace(refused=tuple(loads[-1].refused.items()) if loads else ())

    def _read(self, order: Render, sent: bytes, shown: Document) -> tuple[Rendered, bytes]:
        """The result, and the document that is to be kept."""
        url, sent_type = order.url, header(order.headers, "content-type")
        document = rendered.as_file(shown.html, url, shown.url)
        headers = (
            *(pair for pair in order.headers if pair[0].lower() != "content-type"),
            ("Content-Type", RENDERED_TYPE),
        )
        scan = read_page(document, url, headers, self._settings)
        assert scan
        if rendered.has_lost_its_text(sent, sent_type, scan):
            raise NotRendered("its scripts removed nearly all of its text")
        scan = rendered.with_navigations(
            scan, url, shown.destinations, shown.anchor_parameter, self._settings.strip_param
        )
        added = text.words(document, RENDERED_TYPE, url) - text.words(sent, sent_type, url) if order.is_sample else ()
        return Rendered(order.job_id, scan, hashlib.sha256(document).hexdigest(), added_words=len(added)), document

    async def _fetch(self, job_id: int, url: str, headers: Headers, is_negotiated: bool) -> Response | None:
        if job_id not in self._asked:
            return None
        number = next(self._numbers)
        answer = self._asked[job_id][number] = asyncio.get_running_loop().create_future()
        self._to_storage.send(Wanted(job_id, number, url, headers, is_negotiated))
        served = await answer
        if served.status is None:
            return None
        try:
            body = (self._child.folder / served.file).read_bytes() if served.file else b""
        except OSError:
            return None
        return Response(served.status, served.headers, body)
