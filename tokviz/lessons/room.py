"""The room: the presenter's step, and what the learners have answered. It lives in memory alone.

Many threads share it. Its dicts are replaced and never changed, so a reader needs no lock.
"""

import itertools
import random
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Generic, NamedTuple, TypeVar

from tokviz.errors import InputError, LimitError
from tokviz.lessons.course import Course, Place
from tokviz.lessons.guessing import Score, score, with_cuts
from tokviz.tokenization import Tokenization

MAX_PEOPLE = 200
MAX_SENTENCE = 200
MAX_LANGUAGE = 40
MAX_ANSWERS = 30
"""From one person, in a minute."""
COLUMNS = ("activity", "lesson", "question", "nickname", "answer", "language", "right_answer", "points")

_ADJECTIVES = (
    "Amber Bold Brave Bright Brisk Calm Clever Eager Gentle Jolly Keen Kind Lucky Merry Nimble Swift"
)
_ANIMALS = "Badger Beaver Crane Dolphin Falcon Finch Fox Gecko Heron Koala Lynx Otter Panda Puffin Robin Wren"

A = TypeVar("A")


class Plan(NamedTuple):
    """What the presenter shows."""

    course: Course
    agenda: str
    place: Place


@dataclass(kw_only=True, eq=False)
class Question(Generic[A]):
    place: Place
    answers: dict[str, A] = field(default_factory=dict)
    """By nickname, so that nobody has two."""
    revealed: bool = False


@dataclass(kw_only=True, eq=False)
class Vote(Question[str]):
    wording: str
    options: Sequence[str]
    right: str

    @property
    def tally(self) -> dict[str, int]:
        votes = Counter(self.answers.values())
        return {option: votes[option] for option in self.options}


@dataclass(kw_only=True, eq=False)
class Round(Question[list[int]]):
    """Of Guess the cuts. An answer is the gaps that someone marked."""

    model: str
    result: Tokenization

    @property
    def tally(self) -> Counter[int]:
        return Counter(gap for marks in self.answers.values() for gap in marks)

    @property
    def scores(self) -> dict[str, Score]:
        return {nickname: score(self.result, marks) for nickname, marks in self.answers.items()}


class Review(Enum):
    WAITING = auto()
    SHOWN = auto()
    DECLINED = auto()


@dataclass(frozen=True)
class Sentence:
    nickname: str
    place: Place
    text: str
    language: str
    review: Review = Review.WAITING


class Room:
    def __init__(self) -> None:
        self.plan: Plan | None = None
        """It is kept while the room is closed too, for the presenter's notes."""
        self.opened_at = 0.0
        """Which tells one room from the next. It is 0 until the first."""
        self.is_open = False
        self._lock = threading.RLock()
        self._screens: dict[Callable[[], object], str] = {}
        # From the clock, so that a restarted server's revisions are newer than those that browsers have seen.
        self._revisions = itertools.count(int(time.time() * 1000))
        self._for_all = self._for_presenter = next(self._revisions)
        self._empty()

    def _empty(self) -> None:
        self._nicknames: dict[str, str] = {}
        self._times: dict[str, deque[float]] = {}
        self._votes: dict[object, Vote] = {}
        self._rounds: dict[object, Round] = {}
        self._sentences: dict[tuple[str, Place], Sentence] = {}
        self.round: Round | None = None
        """The one that is being played."""

    # Keeping screens up to date

    def revision(self, *, presenter: bool) -> int:
        """It grows whenever that screen should be drawn again. A vote redraws no other learner's."""
        return self._for_presenter if presenter else self._for_all

    @contextmanager
    def watched(self, visitor: str, changed: Callable[[], object]) -> Iterator[None]:
        """For as long as a screen is connected. `changed` may be called on any thread."""
        with self._changing(for_all=False):
            self._screens = self._screens | {changed: visitor}
        try:
            yield
        finally:
            with self._changing(for_all=False):
                self._screens = {call: who for call, who in self._screens.items() if call is not changed}

    def is_watched_by(self, visitor: str) -> bool:
        return visitor in self._screens.values()

    @property
    def present(self) -> set[str]:
        """The nicknames of the learners who are connected."""
        nicknames = self._nicknames
        return {nicknames[visitor] for visitor in self._screens.values() if visitor in nicknames}

    @contextmanager
    def _changing(self, *, for_all: bool) -> Iterator[None]:
        with self._lock:
            was_open = self.is_open
            yield
            self._for_presenter = next(self._revisions)
            if for_all and (was_open or self.is_open):
                self._for_all = self._for_presenter
        for changed in self._screens:
            changed()

    # What the presenter does

    def open(self, plan: Plan, *, afresh: bool = True) -> None:
        """Otherwise it has the nicknames and answers of the last."""
        with self._changing(for_all=True):
            if not self.is_open:
                if afresh:
                    self._empty()
                self.plan, self.opened_at, self.is_open = plan, time.time(), True

    def close(self) -> None:
        """The results stay until a room opens afresh."""
        with self._changing(for_all=True):
            self.is_open = False

    def lead(self, plan: Plan) -> None:
        if plan != self.plan:
            with self._changing(for_all=True):
                self.plan = plan
                for vote in self._votes.values():  # the rest of a lesson gives its answer away
                    if vote.answers and vote.place.part == plan.place.part and vote.place != plan.place:
                        vote.revealed = True

    def reveal(self, question: Question[Any], revealed: bool = True) -> None:
        if question.revealed != revealed:
            with self._changing(for_all=True):
                question.revealed = revealed

    def play(self, place: Place, model: str, result: Tokenization) -> Round:
        """Put up a phrase. One that was played before comes back with its marks."""
        key = model, result.text
        if self.round is None or self._rounds.get(key) is not self.round:
            with self._changing(for_all=True):
                self.round = self._rounds.get(key) or Round(place=place, model=model, result=result)
                played = {other: one for other, one in self._rounds.items() if one.answers}
                self._rounds = played | {key: self.round}
        return self._rounds[key]

    def review(self, sentence: Sentence, review: Review) -> None:
        """It holds for those very words, and not for any that the learner has sent since."""
        key = sentence.nickname, sentence.place
        with self._changing(for_all=True):
            if self._sentences.get(key) == sentence:
                self._sentences = self._sentences | {key: replace(sentence, review=review)}

    # What a learner does

    def join(self, visitor: str) -> str:
        """The visitor's nickname, which stays theirs for as long as the room."""
        if visitor not in self._nicknames:
            with self._changing(for_all=False):
                if len(self._nicknames) >= MAX_PEOPLE:
                    raise LimitError(
                        f"The room is full: the limit is {MAX_PEOPLE}. You can follow, but not answer."
                    )
                names = {f"{one} {other}" for one in _ADJECTIVES.split() for other in _ANIMALS.split()}
                free = random.choice(list(names - set(self._nicknames.values())))
                self._nicknames = {visitor: free} | self._nicknames
        return self._nicknames[visitor]

    def vote(self, place: Place, wording: str, options: Sequence[str], right: str) -> Vote:
        """The vote on a prediction. One that the presenter has since reworded starts afresh."""
        key = place, wording, right, *options
        with self._lock:
            if key not in self._votes:
                self._votes = self._votes | {
                    key: Vote(place=place, wording=wording, options=options, right=right)
                }
            return self._votes[key]

    def answer(self, nickname: str, question: Question[A], answer: A) -> None:
        """It replaces that learner's earlier one."""
        with self._answering(nickname):
            is_shown = self.plan and self.plan.place == question.place
            is_asked = question is self.round or question in self._votes.values()
            if question.revealed or not is_shown or not is_asked:
                raise InputError("That came too late to count: the presenter has moved on.")
            question.answers = question.answers | {nickname: answer}

    def send(self, nickname: str, place: Place, text: str, language: str) -> None:
        """It replaces that learner's earlier sentence, and waits for the presenter."""
        text, language = " ".join(text.strip().splitlines()), language.strip()
        if not text:
            raise InputError("The box is empty. Type a sentence first.")
        for what, entry, most in (("sentence", text, MAX_SENTENCE), ("language", language, MAX_LANGUAGE)):
            if len(entry) > most:
                raise LimitError(
                    f"The {what} has {len(entry):,} characters; the limit is {most}. Shorten it."
                )
        earlier = self._sentences.get((nickname, place))
        if earlier and (earlier.text, earlier.language) == (text, language):
            return
        with self._answering(nickname, for_all=bool(earlier and earlier.review is Review.SHOWN)):
            self._sentences = self._sentences | {(nickname, place): Sentence(nickname, place, text, language)}

    @contextmanager
    def _answering(self, nickname: str, *, for_all: bool = False) -> Iterator[None]:
        with self._changing(for_all=for_all):
            if not self.is_open or nickname not in self._nicknames.values():
                raise InputError("That was not sent: the room has ended.")
            times = self._times.setdefault(nickname, deque(maxlen=MAX_ANSWERS))
            if len(times) == MAX_ANSWERS and time.monotonic() - times[0] < 60:
                raise LimitError(f"That is over the limit of {MAX_ANSWERS} answers a minute. Wait a moment.")
            yield
            times.append(time.monotonic())

    # The results

    def sentences(self, reviews: Collection[Review] = tuple(Review)) -> list[Sentence]:
        return [sentence for sentence in self._sentences.values() if sentence.review in reviews]

    def scoreboard(self) -> dict[str, int]:
        """Points over the rounds that have been revealed, highest first. A round is worth 100."""
        points = Counter[str]()
        for played in self._rounds.values():
            if played.revealed:
                points.update({nickname: one.points for nickname, one in played.scores.items()})
        return dict(sorted(points.items(), key=lambda item: (-item[1], item[0])))

    def results(self) -> list[dict[str, object]]:
        """A row for each answer, with `COLUMNS`. A sentence is there only if it was let through."""
        rows: list[tuple[object, ...]] = []
        for vote in self._votes.values():
            asked = "prediction", vote.place.part, vote.wording
            rows += [
                (*asked, who, said, "", vote.right, 100 * (said == vote.right))
                for who, said in vote.answers.items()
            ]
        for played in self._rounds.values():
            asked = "guess the cuts", played.place.part, f"{played.result.text} ({played.model})"
            for who, one in played.scores.items():
                marks, cuts = (with_cuts(played.result.text, gaps) for gaps in (one.marks, one.cuts))
                rows.append((*asked, who, marks, "", cuts, one.points))
        for sentence in self.sentences([Review.SHOWN]):
            rows.append(
                (
                    "sentence",
                    sentence.place.part,
                    "",
                    sentence.nickname,
                    sentence.text,
                    sentence.language,
                    "",
                    "",
                )
            )
        return [dict(zip(COLUMNS, row, strict=True)) for row in rows]
