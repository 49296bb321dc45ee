"""The lessons' token views, from the learner's text to a sentence and some panes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from tokviz.cost.context import Truncation, truncate
from tokviz.errors import InputError, LimitError
from tokviz.lessons.course import Scene
from tokviz.lessons.stand_ins import LessonTokenizer
from tokviz.pipeline.decoding import read
from tokviz.text import counted, listed
from tokviz.tokenization import Kind, Tokenization
from tokviz.unicode.findings import find
from tokviz.unicode.forms import all_forms
from tokviz.view.panes import Pane, verdict
from tokviz.vocabulary.undertrained import gpt2_ranking

MAX_CHARACTERS = 2_000
MAX_LINES = 8
MAX_LIMIT = 10_000
_MOST_FINDINGS = 3


class Shown(NamedTuple):
    sentence: str
    panes: list[Pane]
    source: str = ""


def check(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"The text has {len(text):,} characters; in a lesson the limit is {MAX_CHARACTERS:,}. "
            "Shorten it, or use the Compare page."
        )
    if not text.strip("\r\n"):
        raise InputError("The box is empty. Type something, or press Reset.")


def side_by_side(text: str, tokenizers: Sequence[LessonTokenizer]) -> Shown:
    panes = [Pane(one.name, one.encode(text), one.title, one.note) for one in tokenizers]
    named = [replace(pane, name=one.model) for pane, one in zip(panes, tokenizers, strict=True)]
    return Shown(verdict(named, every=True), panes)


def readings(text: str, tokenizers: Sequence[LessonTokenizer]) -> Shown:
    """The first tokenizer's IDs, as each of them reads them."""
    ids = tokenizers[0].tokenizer.ids(text).tolist()
    panes = [
        Pane(
            reader.name,
            reader.tokenizer.from_ids(filter(reader.tokenizer.can_decode, ids)),
            reader.title,
            read(reader.tokenizer, ids, 0).problem or reader.note,
        )
        for reader in tokenizers
    ]
    different = len({result.text for result in _results(panes)})
    texts = f"{different} different texts" if different > 1 else "the same text"
    return Shown(
        f"{len(tokenizers)} tokenizers read {tokenizers[0].model}’s {counted(len(ids), 'ID')} as {texts}.",
        panes,
    )


def lines(text: str, tokenizer: LessonTokenizer, scene: Scene) -> Shown:
    """A pane for each line. One that is still a bundled translation is called by its language."""
    found = [line for line in text.replace("\r", "\n").split("\n") if line]
    if len(found) > MAX_LINES:
        raise LimitError(f"The text has {len(found):,} lines; here the limit is {MAX_LINES}. Remove some.")
    panes = []
    for number, line in enumerate(found, start=1):
        language = scene.translations.get(line)
        title, tag = (language.name, language.tag) if language else (f"Line {number}", "")
        panes.append(Pane(tokenizer.name, tokenizer.encode(line), title, lang=tag))
    return Shown(_counts(tokenizer, "the lines take" if found[1:] else "the line takes", panes), panes)


def opening_limit(shown: Shown) -> int:
    """What the first line needs."""
    return max(_results(shown.panes)[0].count, 1)


def limited(shown: Shown, limit: int) -> Shown:
    """The same panes, cut off at a number of tokens."""
    panes, shares = [], []
    for pane, result in zip(shown.panes, _results(shown.panes), strict=True):
        cut = truncate(result, limit)
        share = "all" if cut.fits else f"{min(cut.share, 0.99):.0%}"
        shares.append(f"{share} of {pane.title}")
        note = _kept(cut, result, limit, share)
        panes.append(replace(pane, note=note, cuts=cut.cuts, muted=cut.muted, muted_label="cut off"))
    sentence = f"Counted in characters, a limit of {counted(limit, 'token')} holds {listed(shares)}."
    return Shown(sentence, panes)


def _kept(cut: Truncation, result: Tokenization, limit: int, share: str) -> str:
    """The share is of characters, and tokens differ in length, so both counts are given."""
    if cut.fits:
        return "All of it fits."
    characters = f"{len(cut.head):,} of {counted(len(cut.text), 'character')}"
    kept = f"{counted(cut.tokens, 'token')} of {result.count:,} fit: {characters}, or {share}."
    return kept + " The limit falls inside the next character." * (cut.tokens < limit)


def translation(text: str, tokenizer: LessonTokenizer, scene: Scene) -> Shown:
    """The scene's sentence, and beside it the learner's version."""
    given = lines(scene.opening_text, tokenizer, scene)
    if text == scene.opening_text:
        return given
    panes = [*given.panes, Pane(tokenizer.name, tokenizer.encode(text.strip()), "Yours")]
    return Shown(_counts(tokenizer, "they take", panes), panes)


def findings(text: str, tokenizer: LessonTokenizer, scene: Scene) -> Shown:
    shown = lines(text, tokenizer, scene)
    messages = (dict.fromkeys(found.message for found in find(one.text)) for one in _results(shown.panes))
    notes = [" ".join(islice(distinct, _MOST_FINDINGS)) for distinct in messages]
    return shown._replace(panes=_noted(shown.panes, notes))


def glitches(text: str, tokenizer: LessonTokenizer, scene: Scene) -> Shown:
    """Each line against GPT-2's shipped ranking, which needs neither its tokenizer nor its weights."""
    shown, ranking = lines(text, tokenizer, scene), gpt2_ranking()
    by_text = {candidate.text: candidate for candidate in ranking.candidates}
    found = [by_text.get(result.text) for result in _results(shown.panes)]
    notes = [f"One token in GPT-2: ID {one.id}, suspect no. {one.rank}" if one else "" for one in found]
    count = sum(map(bool, found))
    sentence = (
        f"{count or 'None'} of these {'is' if count < 2 else 'are'} among GPT-2’s "
        f"{len(ranking.candidates)} likeliest glitch tokens."
    )
    source = "Found in GPT-2 itself, by the method of Land and Bartolo (2024). The Vocabulary page has more."
    return Shown(sentence, _noted(shown.panes, notes), source)


def forms(text: str, tokenizer: LessonTokenizer, scene: Scene) -> Shown:
    panes = [
        Pane(
            tokenizer.name,
            tokenizer.encode(spelled),
            form,
            f"{counted(len(spelled), 'code point')}, {counted(len(spelled.encode()), 'byte')}",
        )
        for form, spelled in all_forms(text).items()
    ]
    return Shown(_counts(tokenizer, "the four forms take", panes), panes)


def json_layouts(text: str, tokenizer: LessonTokenizer, scene: Scene) -> Shown:
    try:
        data = json.loads(text)
        layouts = {
            "Indented": json.dumps(data, ensure_ascii=False, indent=2),
            "Compact": json.dumps(data, ensure_ascii=False, separators=(",", ":")),
        }
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not JSON yet: {error}. Mend it, or press Reset.") from error
    if len(layouts["Indented"]) > 10 * MAX_CHARACTERS:
        raise LimitError("This JSON is nested too deeply to show. Use a flatter one.")
    panes = [Pane(tokenizer.name, tokenizer.encode(layout), title) for title, layout in layouts.items()]
    return Shown(_counts(tokenizer, "the same data takes", panes), panes)


def special(text: str, tokenizer: LessonTokenizer, scene: Scene) -> Shown:
    plain, obeyed = (tokenizer.encode(text, special=switch) for switch in (False, True))
    marks = counted(sum(token.kind is Kind.SPECIAL for token in obeyed), "special token")
    return Shown(
        f"As plain text this is {counted(plain.count, 'token')}. "
        f"Read for special tokens it is {obeyed.count:,}, with {marks}.",
        [
            Pane(tokenizer.name, plain, "Read as plain text"),
            Pane(tokenizer.name, obeyed, "Special tokens read"),
        ],
    )


def _counts(tokenizer: LessonTokenizer, subject: str, panes: Sequence[Pane]) -> str:
    *others, last = _results(panes)
    counts = [f"{result.count:,}" for result in others] + [counted(last.count, "token")]
    return f"With {tokenizer.label}, {subject} {listed(counts)}."


def _results(panes: Sequence[Pane]) -> list[Tokenization]:
    return [pane.result for pane in panes if pane.result is not None]


def _noted(panes: Sequence[Pane], notes: Sequence[str]) -> list[Pane]:
    return [replace(pane, note=note) for pane, note in zip(panes, notes, strict=True)]


WITH_ALL: dict[str, Callable[..., Shown]] = {
    "tokenizers": side_by_side,
    "readings": readings,
}
WITH_ONE: dict[str, Callable[..., Shown]] = {
    "lines": lines,
    "limit": lines,
    "translation": translation,
    "findings": findings,
    "glitches": glitches,
    "forms": forms,
    "json": json_layouts,
    "special": special,
}
