"""A picture of chips that changes step by step. Stepping needs nothing from the server."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tokviz.engines import Tokenizer
from tokviz.tokenization import Kind
from tokviz.ui.common.chips import Chip, chip

_TINTS = 5

Looks = dict[int, str]
"""The CSS classes that a shape has from each step on. Before the first, and under `gone`, it is not shown."""
Words = list[str | Chip]


def tint(index: int, kind: Kind = Kind.TEXT) -> str:
    return f"t{index % _TINTS}" if kind is Kind.TEXT else kind.value


@dataclass
class Diagram:
    columns: int
    boxes: list[dict[str, Any]] = field(default_factory=list)
    lines: list[dict[str, Any]] = field(default_factory=list)
    steps: list[dict[str, Any]] = field(default_factory=list)
    rows: float = 0
    opening: int = -1
    """The step that is shown first: the one that holds the answer."""

    def box(self, content: Chip, start: float, end: float, row: float, looks: Looks) -> None:
        """A chip in the middle of some columns; a `bar` fills them."""
        self.boxes.append({**content, "start": start, "end": end, "row": row, "looks": sorted(looks.items())})
        self.rows = max(self.rows, row + 1)

    def line(self, path: str, looks: Looks) -> None:
        """An SVG path, measured in columns and rows."""
        self.lines.append({"path": path, "looks": sorted(looks.items())})

    def step(
        self,
        *words: str | Chip,
        at: float | None = None,
        heading: str = "",
        table: Sequence[Words] = (),
        chosen: int = 0,
    ) -> None:
        """What is said at the next step, the column that it is about, and a table with one `chosen` row."""
        self.steps.append({"words": words, "at": at, "heading": heading, "table": table, "chosen": chosen})

    def final_step(self, tokenizer: Tokenizer, ids: list[int], *words: str | Chip) -> None:
        table: list[Words] = [
            [chip(tokenizer.token_label(token_id), token_tint(tokenizer, token_id, at)), str(token_id)]
            for at, token_id in enumerate(ids)
        ]
        self.step(*words, heading="Tokens and their IDs", table=table, chosen=-1)


def token_tint(tokenizer: Tokenizer, token_id: int, index: int) -> str:
    return tint(index, Kind.UNKNOWN if token_id == tokenizer.unknown_id else Kind.TEXT)
