"""A pane of the token view: one result, or the reason why there is none yet."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tokviz.text import counted, listed
from tokviz.tokenization import Tokenization

View = Literal["text", "tokens", "aligned"]


@dataclass(frozen=True)
class Pane:
    name: str
    """The tokenizer's name as given: the pane's `data-tokenizer`."""
    result: Tokenization | None = None
    title: str = ""
    note: str = ""
    lang: str = ""
    """A BCP 47 tag, from which the browser chooses the font."""
    muted: Sequence[tuple[int, int]] = ()
    """Spans drawn in grey, such as a chat template's own text or what a limit cuts off."""
    muted_label: str = ""
    cuts: Sequence[int] = ()
    """Places where a limit falls."""
    error: str = ""
    can_retry: bool = False
    progress: float = 0.0
    """How far the download is, 0 to 1, while there is neither result nor error."""
    counting: bool = False
    """Whether what it waits for is not a download, but a slow tokenizer."""
    caveat: str = ""
    """A note that goes below the tokens, so that the panes' texts stay level."""
    marked: Sequence[tuple[int, int]] = ()
    """Spans that stand out, such as the pair that was just merged."""
    marked_label: str = ""
    reveal: int | None = None
    """A place to show in the middle of this pane, which then scrolls apart from the others."""


def shortest(panes: Sequence[Pane]) -> int | None:
    """The lowest count among the panes that kept the whole text, whitespace included."""
    results = [pane.result for pane in panes if pane.result is not None]
    return min((result.count for result in results if _is_whole(result)), default=None)


def standing(result: Tokenization, best: int | None) -> str:
    """How a count compares with the shortest. A result that left out any of the text is not compared."""
    if best is None or result.lost_characters or not result.count:
        return ""
    if not _is_whole(result):
        return "drops whitespace"
    extra = result.count - best
    if not extra:
        return "shortest"
    return f"+{extra:,} ({extra / best:+.1%})" if best else f"+{extra:,}"


def _is_whole(result: Tokenization) -> bool:
    return not result.lost_characters and not len(result.dropped)


def loss(result: Tokenization) -> str:
    if not result.lost_characters:
        return ""
    share = f"{result.lost:.0%}" if result.lost >= 0.01 else "under 1%"
    return f"lost {counted(result.lost_characters, 'character')} ({share})"


def verdict(panes: Sequence[Pane], *, every: bool = False) -> str:
    """The comparison in one sentence, with the fewest and the most tokens, or with `every` count."""
    results = {pane.result.basis.marked(pane.name): pane.result for pane in panes if pane.result is not None}
    if not results:
        return "Counting…" if any(pane.counting for pane in panes) else "No tokenizer is ready yet."
    length = len(next(iter(results.values())).text)
    if not length:
        return "Type or paste a text to see its tokens."
    lossy = [name for name, result in results.items() if result.lost_characters]
    spaceless = [name for name, result in results.items() if not _is_whole(result) and name not in lossy]
    compared = [name for name in results if _is_whole(results[name])] or spaceless
    if not compared:
        return f"Every tokenizer here loses part of {'this character' if length == 1 else 'this text'}."

    def having(count: int) -> str:
        return listed([name for name in compared if results[name].count == count])

    fewest, *others = sorted({results[name].count for name in compared})
    sentence = f"{counted(length, 'character')} {'becomes' if length == 1 else 'become'}"
    sentence += f" {counted(fewest, 'token')} with {having(fewest)}"
    if others:
        sentence += "".join(f", {count:,} with {having(count)}" for count in others[:-1] if every)
        sentence += f"{',' * (' and ' in sentence)} and {others[-1]:,} with {having(others[-1])}"
    if spaceless:
        sentence += f"; {listed(spaceless)} {'drop' if spaceless[1:] else 'drops'} whitespace"
    if lossy:
        sentence += f"; {listed(lossy)} {'lose' if lossy[1:] else 'loses'} part of the text"
    return f"{sentence}."
