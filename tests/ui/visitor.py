"""Uses the console through Flask's test client, and reads its pages."""

from bs4 import BeautifulSoup

from pipecrawl.store import lock
from pipecrawl.ui.app import create_app
from tests.support.server import eventually
from tests.support.sketch import short


class Visitor:
    def __init__(self, folder):
        self.folder, self.client = folder, create_app(folder).test_client()

    @property
    def token(self):
        return self.client.application.jinja_env.globals["token"]

    def get(self, path, expect=200, **query):
        return _page(_when_ready(lambda: self.client.get(path, query_string=query or None)), expect)

    def download(self, path, **query):
        with self.client.get(path, query_string=query) as response:
            assert response.headers["Content-Disposition"].startswith("attachment"), response.text
            return response.data

    def post(self, path, expect=303, **form):
        return _page(_when_ready(lambda: self.client.post(path, data={"token": self.token, **form})), expect)

    def send(self, path, expect=303, **changes):
        """Loads a form and sends it as a browser does. None clears a tick."""
        form = self.get(path).select_one("form[data-busy]")
        values = {
            each["name"]: each.get("value", "on") for each in form.select("input:not([type=checkbox]), [checked]")
        }
        values |= {each["name"]: each.text.removeprefix("\n") for each in form.select("textarea")}
        for menu in form.select("select"):
            chosen = menu.select_one("[selected]") or menu.option
            values[menu["name"]] = chosen.get("value", chosen.text)
        page = self.post(
            form["action"], expect, **{name: text for name, text in (values | changes).items() if text is not None}
        )
        if expect == 303:
            self.wait_for_the_crawl()
        return page

    def wait_for_the_crawl(self):
        eventually(lambda: not lock.is_busy(self.folder), 90)

    def stop_any_crawl(self):
        if lock.is_busy(self.folder):
            lock.request_stop(self.folder)
            self.wait_for_the_crawl()


def texts(page, selector):
    return [" ".join(element.get_text().split()) for element in page.select(selector)]


def paths(page, selector="td.lead > .url"):
    return [short(text) for text in texts(page, selector)]


def every_page(visitor, address, selector="td.lead > .url"):
    page = visitor.get(address)
    following = page.select_one("[rel=next]")
    return paths(page, selector) + (every_page(visitor, following["href"], selector) if following else [])


def _when_ready(ask):
    while "data-working" in (response := ask()).text:
        pass
    return response


def _page(response, expect):
    assert response.status_code == expect, response.text
    return BeautifulSoup(response.text, "lxml")
