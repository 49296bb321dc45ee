"""A corpus to train on, with a part held out so that the result is judged on text it has not seen.

In a mix of the UDHR's translations, every language holds out the same articles.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from tokviz.engines import Tokenizer
from tokviz.errors import InputError, LimitError
from tokviz.languages.corpus import declaration
from tokviz.languages.premium import Premium, Premiums, premiums
from tokviz.text import counted, well_formed
from tokviz.tokenization import LOSS_TO_REFUSE

MAX_BYTES = 2_000_000
HOLD_OUT_EVERY = 5
_QUOTATION = 60  # how many characters in a row are no coincidence

# A line, or a part of a long one that ends before a space if it can. The trainers' work grows with the square
# of a word's length, so this also bounds what a text without spaces can cost.
_PASSAGE = re.compile(r"[^\n]{0,500}(?:\n+|\Z)|[^\n]{1,500}(?= )|[^\n]{1,500}")

T = TypeVar("T")


class TrainingCorpus(NamedTuple):
    training: list[str]
    held_out: list[str]

    @property
    def passages(self) -> list[str]:
        return [*self.training, *self.held_out]

    @property
    def size(self) -> int:
        return sum(len(passage.encode()) for passage in self.passages)


def from_text(text: str) -> TrainingCorpus:
    r"""A passage that recurs is held out everywhere or nowhere, or it would not be unseen.

    >>> from_text("a\nb\nc\nd\ne\nf")
    TrainingCorpus(training=['a\n', 'b\n', 'c\n', 'd\n', 'f'], held_out=['e\n'])
    """
    text = well_formed(text)[0]
    check_size(len(text.encode()))
    if not text.strip():
        raise InputError("The corpus is empty. Paste or upload some text to learn from.")
    passages = [passage for passage in _PASSAGE.findall(text) if passage.strip()]
    unseen = set(hold_out(list(dict.fromkeys(map(str.strip, passages))))[1])
    corpus = TrainingCorpus([], [])
    for passage in passages:
        (corpus.held_out if passage.strip() in unseen else corpus.training).append(passage)
    return corpus


def hold_out(items: Sequence[T]) -> tuple[list[T], list[T]]:
    """Every fifth item is held out; of fewer than five, the last; of one, none."""
    every = max(2, min(HOLD_OUT_EVERY, len(items)))
    kept = [item for number, item in enumerate(items, start=1) if number % every]
    return kept, list(items[every - 1 :: every])


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(
            f"The corpus has {size:,} bytes; the limit for training is {MAX_BYTES:,}. "
            "Use a part of it, or fewer languages."
        )


def mix(tags: Sequence[str]) -> TrainingCorpus:
    if not tags:
        raise InputError("The corpus is empty. Choose at least one language.")
    source, corpus = declaration(), TrainingCorpus([], [])
    for tag in tags:
        training, held_out = hold_out(source.segments(source.find(tag).code))
        corpus.training.extend(f"{article}\n" for article in training if article)
        corpus.held_out.extend(filter(None, held_out))  # bare, as the premium counts them
    check_size(corpus.size)
    return corpus


def held_out_premiums(tokenizers: Mapping[str, Tokenizer], tags: Iterable[str]) -> Premiums:
    """The premium over English, on the articles that no mix trains on."""
    source = declaration()
    languages = {language.code: language for language in map(source.find, ("en", *tags))}
    texts = {code: hold_out(source.texts[code])[1] for code in languages}
    unseen = replace(
        source,
        name="udhr-held-out",
        title="the held-out part of the UDHR",
        length=len(next(iter(texts.values()))),
        languages=languages,
        texts=texts,
    )
    return premiums(unseen, tokenizers)


def quotes_held_out(passages: Iterable[str], tags: Iterable[str]) -> bool:
    """Whether a user's text has in it some of the articles that `held_out_premiums` measures."""
    source, text = declaration(), _letters("".join(passages))
    for tag in ("en", *tags):
        for article in filter(None, map(_letters, hold_out(source.texts[source.find(tag).code])[1])):
            starts = range(0, max(1, len(article) - _QUOTATION + 1), _QUOTATION)
            if any(article[start : start + _QUOTATION] in text for start in starts):
                return True
    return False


def _letters(text: str) -> str:
    """Copies of one text differ in their line breaks, capitals and normal form."""
    return "".join(unicodedata.normalize("NFC", text).casefold().split())


def premium_verdict(measured: Premiums, trained_on: Sequence[str] = ()) -> str:
    """The newest tokenizer, in tokens: a premium also falls when English gets longer.

    It leads with the language that it was `trained_on` and that gained most, English last.
    """
    *earlier, name = measured.tokenizers
    english = measured.get(name, measured.pivot)
    rows = [measured.get(name, language) for language in measured.languages if language != measured.pivot]
    rows = sorted(filter(kept_tokens, rows), key=kept_tokens, reverse=True)
    own = [row for row in rows if row.language.tag in trained_on]

    def before(row: Premium) -> int:
        return kept_tokens(measured.get(earlier[-1], row.language)) if earlier else 0

    def change(row: Premium) -> str:
        tokens = counted(row.tokens, "token")
        if not kept_tokens(row):
            return "cannot be encoded"
        if before(row) in (0, row.tokens):
            return f"{'stays at' if before(row) else 'takes'} {tokens}"
        return f"{'falls' if row.tokens < before(row) else 'rises'} from {before(row):,} to {tokens}"

    if not rows:
        return costliest(measured, name)
    if trained_on and not own:
        shown = english, rows[0]
    else:
        shown = max(own or rows, key=lambda row: before(row) / row.tokens), english
    opening = f"From {earlier[-1]} to {name}" if any(map(before, shown)) else f"With {name}"
    first, second = (f"{row.language.name} {change(row)}" for row in shown)
    return f"{opening}, {first}, and {second}."


def kept_tokens(row: Premium) -> int:
    """Its tokens, or 0 where too much of the text is lost for them to count."""
    return row.tokens if row.lost <= LOSS_TO_REFUSE else 0


def costliest(measured: Premiums, name: str) -> str:
    for row in measured.ranked(name):
        if row.language != measured.pivot:
            return f"With {name}, {row.language.name} takes {row.premium:.1f}× the tokens of English."
    return f"{name} cannot encode the other languages: their characters are not in its alphabet."
