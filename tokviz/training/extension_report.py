"""What an extension is worth: the tokens that it saves on held-out text and in English, and what it costs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.languages.corpus import declaration
from tokviz.text import counted, listed, readable
from tokviz.tokenization import LOSS_TO_WARN
from tokviz.training.corpus import TrainingCorpus, hold_out, mix, quotes_held_out
from tokviz.training.extension import Extension, check_count, extend, words_of

USUAL_WIDTH = 4_096
UNTRAINED = (
    "No model can use the new tokens yet. Their embeddings start untrained, so it must first be trained "
    "further on such text."
)
_POINTS = 100
_NEAR_FLOOR = 1.1


class PremiumChange(NamedTuple):
    language: str
    before: float
    after: float


@dataclass(frozen=True, eq=False)
class Report:
    extension: Extension
    asked: int
    sample: Sequence[str]
    """Some of the corpus and of English, on which the file is checked."""
    held_out: list[int]
    """Its tokens with none of the new ones, with the first, and so on."""
    floor: int
    """The fewest that any extension of this base could leave of it."""
    english: list[int]
    premiums: list[PremiumChange]
    has_twin: bool
    """Whether the figures are those of a second extension, which did not learn from the held-out text."""
    saw_articles: bool

    def sentence(self, model: str, subject: str = "text") -> str:
        (before, *_, after), (english, *_, english_after) = self.held_out, self.english
        effect, change = f"saves nothing on held-out {subject}", "is unchanged"
        if after < before:
            effect = f"shortens held-out {subject} by {1 - after / before:.0%}"
            effect += f", from {before:,} to {counted(after, 'token')}"
        if english_after < english:
            change = f"gets {1 - english_after / english:.2%} shorter"
        return f"Adding {counted(len(self.held_out) - 1, 'token')} to {model} {effect}; English {change}."

    def premium_sentence(self) -> str:
        if not self.premiums:
            return ""
        changes = [f"{one.language} goes from {one.before:.2f}× to {one.after:.2f}×" for one in self.premiums]
        seen = " Your text quotes some of them, which flatters that." * self.saw_articles
        return f"On held-out articles of the UDHR, {listed(changes)} the tokens of English.{seen}"

    def embedding_sentence(self, width: int = USUAL_WIDTH) -> str:
        rows, size = len(self.extension.added), self.extension.base.size
        return (
            f"The embedding matrix grows by {counted(rows, 'row')}, or {rows / size:.2%}. At a width of "
            f"{width:,} that is {rows * width:,} parameters, or twice that if the output layer has its own."
        )

    @property
    def is_near_floor(self) -> bool:
        return self.held_out[-1] < _NEAR_FLOOR * self.floor

    def remarks(self) -> list[str]:
        added = len(self.extension.added)
        floor = (
            f"Little more can be saved: before merging, the base splits this text into {self.floor:,} parts, "
            "and no token can cross them. Another base may split it less."
        )
        shortfall = (
            f"The corpus had only {counted(added, 'token')} to teach, of the {self.asked:,} asked for: "
            f"no other pair occurs twice.{'' if self.is_near_floor else ' More text would give more.'}"
        )
        twin = (
            f"The file has {counted(added, 'new token')}, learnt from all of your text. The savings are "
            f"those of a second extension, of {len(self.held_out) - 1:,}, which never saw the held-out lines."
        )
        return [floor] * self.is_near_floor + [shortfall] * (added < self.asked) + [twin] * self.has_twin

    def curve(self) -> list[dict[str, int]]:
        """At most a hundred steps, and both ends."""
        last = len(self.held_out) - 1
        places = sorted({round(step * last / _POINTS) for step in range(_POINTS + 1)})
        return [
            {"added": at, "held_out_tokens": self.held_out[at], "english_tokens": self.english[at]}
            for at in places
        ]

    def new_tokens(self) -> list[dict[str, Any]]:
        return [
            {"id": token_id, "text": readable(one.data), "piece": one.piece}
            for token_id, one in enumerate(self.extension.added, self.extension.base.size)
        ]


def report(
    base: Tokenizer, corpus: TrainingCorpus, add: int, languages: Sequence[str] = (), *, whole: bool = False
) -> Report:
    """Extend a tokenizer and measure it. With `whole`, it learns from the held-out passages too.

    The premium is given for `languages`, which are tags of the UDHR.
    """
    check_count(add)
    learnt, unseen = (words_of(base, (one.rstrip("\r\n") for one in part)) for part in corpus)
    if (lost := (learnt.lost + unseen.lost) / sum(map(len, corpus.passages))) > LOSS_TO_WARN:
        raise InputError(
            f"{base.name} cannot be extended on this text: it lacks {lost:.0%} of the characters, "
            "and has no bytes to fall back on. Choose a tokenizer that has, such as Llama's or GPT's."
        )
    measured = extend(base, learnt, add)
    if not (measured.added and unseen.tokens):
        reason = f"no pair of {base.name}'s tokens occurs twice in a word"
        reason = reason if unseen.tokens else "it is a single line"
        raise InputError(f"The corpus has too little to learn from: {reason}. Give it some pages of text.")
    learnt_lines = set(map(str.strip, corpus.training))
    english = [article for article in _articles("en") if article not in learnt_lines]
    return Report(
        extension=extend(base, learnt.plus(unseen), add) if whole else measured,
        asked=add,
        sample=[*corpus.held_out[:200], *english],
        held_out=measured.curve(unseen),
        floor=unseen.parts,
        english=measured.curve(words_of(base, english or _articles("en"))),
        premiums=list(_premiums(measured, languages)),
        has_twin=whole,
        saw_articles=quotes_held_out(corpus.training, languages),
    )


def _articles(tag: str) -> Sequence[str]:
    return declaration().segments(declaration().find(tag).code)


def _premiums(extension: Extension, tags: Sequence[str]) -> Iterator[PremiumChange]:
    """Over the held-out articles that a language shares with English."""
    for language in dict.fromkeys(map(declaration().find, tags)):
        pairs = hold_out(list(zip(_articles(language.code), _articles("en"), strict=True)))[1]
        if language != declaration().english and (shared := list(filter(all, pairs))):
            own, english = (
                extension.curve(words_of(extension.base, side)) for side in zip(*shared, strict=True)
            )
            yield PremiumChange(language.name, own[0] / english[0], own[-1] / english[-1])


@lru_cache(maxsize=16)
def on_udhr(base: Tokenizer, languages: tuple[str, ...], add: int) -> Report:
    """For a published tokenizer, which a whole class may extend in one way."""
    return report(base, mix(languages), add, languages)
