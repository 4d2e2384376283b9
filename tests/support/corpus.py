"""A scripted web with the short questions that tests of search, rank and duplicates ask."""

import pipecrawl
from tests.support.scripted import Answer, ScriptedWeb, short


def doc(main, title="", head="", around="", **more):
    return Answer(f"<!doctype html><meta charset=utf-8>{head}<title>{title}</title>{around}<main>{main}</main>", **more)


def words(topic, count, start=0):
    return " ".join(f"{topic}{number}" for number in range(start, start + count))


class Corpus(ScriptedWeb):
    def crawl(self, pages, **options):
        """Every page is a seed. One that is given as a string is the main content of a page."""
        self.routes = {path: doc(each) if isinstance(each, str) else each for path, each in pages.items()}
        self.start(*self.routes, **{"same_host": True, "retries": 0} | options)
        return self

    @property
    def opened(self):
        return pipecrawl.open(self.folder)

    def found(self, query, **options):
        return [short(row["url"]) for row in self.opened.search(query, **options)]

    def best(self, query):
        return next(self.opened.search(query))

    def groups(self, *similarity):
        groups = {}
        for row in self.opened.duplicates(*similarity):
            groups.setdefault(row["group"], []).append(short(row["url"]))
        return list(groups.values())
