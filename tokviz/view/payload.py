"""Panes packed for the browser: `assets/web/view/payload.js` is the other half.

The layout is a 4-byte length, a JSON header padded to a multiple of 4, and then each pane's tokens as four
arrays of 32-bit integers: entry in the header's `entries`, start, end and kind. Of a long text only a few
pages around the reader's position travel, so a keystroke costs the same in any length of text.
"""

import json
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import regex

from tokviz.engines import Tokenizer
from tokviz.engines.per_tokenizer import per_tokenizer
from tokviz.text import Ints
from tokviz.tokenization import Tokenization
from tokviz.view.panes import Pane, loss, shortest, standing

PAGE = 1_500
_REACH = 1_000
# Where a page may end, best first: after a line, before a word, or before a character that starts a cluster.
_PAGE_ENDS = [
    regex.compile(pattern)
    for pattern in (r"\n", r"\S(?= )", r"[^\u200d\r\p{ccc=9}](?=[^\p{M}\p{GCB=Extend}\u200d\p{RI}])")
]

_dumps = json.JSONEncoder(separators=(",", ":")).encode
_MOST_KNOWN = 10_000


def pack(panes: Sequence[Pane], positions: Mapping[int, int] | None, **options: Any) -> bytes:
    """`positions` gives the reader's place in each excerpt, by its index. None sends the texts whole."""
    results = [pane.result for pane in panes if pane.result is not None]
    texts = list(dict.fromkeys(result.text for result in results))
    # Panes share an excerpt if they have the same text, and the same place of their own in it or none.
    shown = list(dict.fromkeys((pane.result.text, pane.reveal) for pane in panes if pane.result is not None))
    windows = [
        _window(text, None if positions is None else positions.get(index, reveal or 0))
        for index, (text, reveal) in enumerate(shown)
    ]
    best = shortest(panes) if len(texts) == 1 < len(results) and options.get("compare", True) else None
    described, arrays = [], []
    for pane in panes:
        description = {key: value for key, value in vars(pane).items() if key != "result"}
        entries: list[str] = []
        if pane.result is not None:
            index = shown.index((pane.result.text, pane.reveal))
            tokens, entries, array = _tokens(pane.result, windows[index][0], windows[index][-1])
            description |= tokens | {"text": index, "standing": standing(pane.result, best)}
            arrays.append(array.tobytes())
        described.append(_with_list(description, "entries", entries))
    excerpts = [
        {"length": len(text), "pages": pages, "text": text[pages[0] : pages[-1]], "of": texts.index(text)}
        for (text, _), pages in zip(shown, windows, strict=True)
    ]
    header = _with_list({**options, "texts": excerpts}, "panes", described).encode()
    header += b" " * (-len(header) % 4)
    return b"".join([struct.pack("<I", len(header)), header, *arrays])


def _with_list(fields: Mapping[str, Any], name: str, items: Sequence[str]) -> str:
    """JSON of some fields, and of one more whose items are JSON already."""
    return f'{_dumps(fields)[:-1]},"{name}":[{",".join(items)}]}}'


def _window(text: str, position: int | None) -> list[int]:
    """The edges of the pages to send."""
    if position is None:
        numbers = range(len(text) // PAGE + 2)
    else:
        here = min(max(position, 0), len(text)) // PAGE
        numbers = range(max(here - 2, 0), here + 5)
    edges = sorted({_page_start(text, number) for number in numbers})
    return edges if len(edges) > 1 else edges * 2


def _page_start(text: str, number: int) -> int:
    mark = number * PAGE
    if not mark or mark + _REACH >= len(text):
        return len(text) if mark else 0
    for pattern in _PAGE_ENDS:
        if match := pattern.search(text, mark, mark + _REACH):
            return int(match.end())
    return mark


def _tokens(result: Tokenization, start: int, end: int) -> tuple[dict[str, Any], list[str], Ints]:
    # The needles match the arrays' type; a Python int would have numpy convert the whole array first.
    first = int(result.ends.searchsorted(np.int32(start)))
    last = int(result.starts.searchsorted(np.int32(end), side="right"))
    ids, entries = np.unique(result.ids[first:last], return_inverse=True)
    columns = entries, result.starts[first:last], result.ends[first:last], result.kinds[first:last]
    dropped = result.dropped
    description = {
        "count": result.count,
        "loss": loss(result),
        "basis": result.basis.mark,
        "first": first,
        "sent": len(entries),
        "has_ids": result.has_ids,
        "dropped": dropped[(dropped[:, 1] > start) & (dropped[:, 0] < end)].tolist(),
        "changed": result.changes_between(start, end),
    }
    array = np.concatenate(columns, dtype="<i4", casting="same_kind")
    return description, _entries(result, ids.tolist()), array


@per_tokenizer
def _sent_before(tokenizer: Tokenizer) -> dict[int, str]:
    """Nearly the same entries travel at every keystroke, and writing them is half the work of packing."""
    return {}


def _entries(result: Tokenization, ids: list[int]) -> list[str]:
    """The JSON of each: its ID as shown, its piece and its bytes."""
    vocabulary = result.vocabulary
    known = _sent_before(vocabulary) if isinstance(vocabulary, Tokenizer) else {}
    if len(known) > _MOST_KNOWN:
        known.clear()

    def written(key: int) -> str:
        return _dumps([result.shown_id(key), vocabulary.piece(key), vocabulary.token_bytes(key).hex()])

    return [known.get(key) or known.setdefault(key, written(key)) for key in ids]
