"""Puts the links of each page, and the entries of each sitemap, to the caller's `follow` function as one question.

Always true:
- A link is stored at once, with its page, but leads nowhere until it is accepted. So a URL that no accepted link
  leads to is excluded, and hops are counted along accepted links only.
- A question is stored with its links and deleted with its answer, so none is lost in a kill.
- The open questions are few, since the scheduler waits for them.
"""

from collections.abc import Iterator

from pipecrawl.crawler.advisor import Advisor
from pipecrawl.crawler.graph import LinkGraph
from pipecrawl.crawler.records import Records
from pipecrawl.model.questions import Answer
from pipecrawl.model.states import Kind, Role, State
from pipecrawl.options.settings import Settings

MOST_QUESTIONS, MOST_LINKS = 128, 50_000


class Following:
    def __init__(self, settings: Settings, records: Records, graph: LinkGraph, advisor: Advisor) -> None:
        self._records, self._graph, self._advisor = records, graph, advisor
        self._roles = (Role.PAGE, Role.NOFOLLOW if settings.obey_nofollow else Role.PAGE)
        # With one thread the next choice waits for the last page's answer, which makes the order exact.
        self._most = 1 if settings.threads == 1 else MOST_QUESTIONS

    @property
    def is_waiting(self) -> bool:
        return bool(self._records.questions)

    @property
    def is_behind(self) -> bool:
        questions = self._records.questions
        return len(questions) >= self._most or sum(map(len, questions.values())) > MOST_LINKS

    def apply(self, answers: list[Answer]) -> Iterator[None]:
        """It yields after each answer, when it holds no visit."""
        for answer in answers:
            if answer.key in self._records.questions:  # After a worker's death, an answer may come twice.
                self._accept(answer)
                yield

    def _accept(self, answer: Answer) -> None:
        records, queued = self._records, []
        source = records.visit(answer.key[0])
        links = zip(records.close_question(answer.key), answer.accepted, strict=True)
        accepted = [(link[4], link[3], self._roles[link[5]]) for link, is_accepted in links if is_accepted]
        records.accept_links(source, accepted)
        for target_id, kind, role in accepted:
            target = records.visit(target_id)
            if role < target.role or (role is target.role and source.hops + 1 < target.hops):
                was_queued = target.state is State.QUEUED
                self._graph.reach(target, role, source.hops + 1, source)
                if target.state is State.QUEUED and not was_queued and kind != Kind.SITEMAP:
                    queued.append(target.url)
        if answer.key[1] == 0:
            self._advisor.note_growth(source, queued)
