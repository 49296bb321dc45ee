"""Tokens that a model may hardly have seen, from its embeddings (Land and Bartolo 2024).

Training moves the embeddings of tokens that never occur in the same direction. So an entry's score is its
cosine distance from the mean embedding of tokens that cannot occur, and the lowest are the most suspect.

GPT-2's ranking comes with the app: `scripts/rank_gpt2.py` makes it.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokviz.catalog import resolve
from tokviz.catalog.embeddings import Embeddings, open_embeddings
from tokviz.catalog.hub_embeddings import HubModel
from tokviz.catalog.loading import names_file
from tokviz.engines import Tokenizer
from tokviz.errors import InputError, LimitError
from tokviz.exports import to_json
from tokviz.paths import asset
from tokviz.text import counted
from tokviz.tokenization import Basis
from tokviz.vocabulary.index import NOT_SCRIPTS, entries, index
from tokviz.vocabulary.search import visible

COLUMNS = ("id", "piece", "score", "rank", "text", "model", "fingerprint")
BIN_WIDTH = 0.01
MAX_REFERENCES = 10_000
PATH = asset("undertrained", "gpt2.json")
TOP = 500
"""How many suspects the ranking at `PATH` holds."""

_NEVER_IN_UTF8 = (0xC0, 0xC1, *range(0xF5, 0x100))
_PLACEHOLDER = re.compile(rb" ?[\[<]unused_?\d+[\]>]")
# Models pad their table for speed, or add rows for tokens that the tokenizer's file leaves out.
_SPARE_ROWS, _SPARE_SHARE = 256, 0.05


class Suspect(NamedTuple):
    rank: int
    id: int
    piece: str
    text: str
    score: float
    wordlike: bool
    """Whether it is in some script, as against bytes, controls, symbols and special tokens."""


@dataclass(frozen=True)
class Ranking:
    fingerprint: str
    model: str
    revision: str
    tensor: str
    reference_ids: tuple[int, ...]
    entries: int
    """How many were ranked: all but the reference tokens."""
    median: float
    histogram: tuple[int, ...]
    """How many scores fall in each `BIN_WIDTH` from 0."""
    candidates: tuple[Suspect, ...]

    @property
    def source(self) -> str:
        references = counted(len(self.reference_ids), "reference token")
        return (
            f"Cosine distance from the mean of {references} in {self.tensor} of {self.model}. "
            "Method: Land and Bartolo 2024."
        )

    def rows(self) -> list[dict[str, object]]:
        """The candidates, with `COLUMNS`. The piece is exact; the text is made to be read."""
        origin = {"model": self.model, "fingerprint": self.fingerprint}
        return [found._asdict() | origin | {"text": visible(found.text)} for found in self.candidates]


def reference_ids(tokenizer: Tokenizer, given: Sequence[range] = ()) -> tuple[int, ...]:
    """What training never saw: the IDs given, else bytes that UTF-8 never uses, else `[unused7]`."""
    if given:
        if sum(map(len, given)) > MAX_REFERENCES:
            raise LimitError(f"The limit is {MAX_REFERENCES:,} reference IDs. A dozen is enough.")
        if (highest := max(ids[-1] for ids in given)) >= table_rows(tokenizer)[-1]:
            raise InputError(f"{tokenizer.name} has no ID {highest}. Check the reference IDs.")
        return tuple(sorted({token_id for ids in given for token_id in ids}))
    found = index(tokenizer)
    rows = {row for byte in _NEVER_IN_UTF8 for row in found.meanings.containing(bytes([byte]))}
    rows = rows or {
        r for r in found.meanings.containing(b"unused") if _PLACEHOLDER.fullmatch(found.meanings[r])
    }
    if not rows:
        raise InputError(
            f"{tokenizer.name} has no token that cannot occur in training, such as a byte that UTF-8 never "
            "uses, so nothing shows what an untrained embedding looks like. Give reference IDs: "
            "tokens that you know the model never saw, such as unused special tokens."
        ).see("--reference")
    return tuple(found.ids[sorted(rows)].tolist())


def table_rows(tokenizer: Tokenizer) -> range:
    """How many rows the embedding table of a model with this tokenizer may have.

    A model is matched to a tokenizer by this alone, so a wrong pair of similar size goes unnoticed.
    """
    found = index(tokenizer)
    needed = int(found.ids[found.ordinary].max(initial=0)) + 1
    return range(needed, tokenizer.size + _SPARE_ROWS + int(tokenizer.size * _SPARE_SHARE) + 1)


def distances(embeddings: Embeddings, references: Sequence[int]) -> NDArray[np.float64]:
    """Each row's cosine distance from the mean of the reference rows. A row of zeros was never trained: 0."""
    tensor = embeddings.tensor
    if max(references) >= tensor.rows:
        raise InputError(
            f"{tensor.name} has no row {max(references)}: its last is {tensor.rows - 1}. "
            "Check the reference IDs."
        )
    with np.errstate(all="ignore"):
        direction = sum((embeddings.read(row, 1)[0] for row in references), np.zeros(tensor.width))
        if not (length := np.linalg.norm(direction)):
            raise InputError(
                "The mean embedding of the reference tokens is zero, so it has no direction. "
                "Give other reference IDs."
            )
        parts = []
        for block in embeddings.blocks():
            norms = np.sqrt(np.einsum("ij,ij->i", block, block))
            parts.append(np.where(norms == 0, 0, 1 - np.einsum("ij,j->i", block, direction / length) / norms))
    scores: NDArray[np.float64] = np.concatenate(parts)
    if not np.isfinite(scores).all():
        raise InputError(f"{tensor.name} holds values that are not numbers. Get the file again.")
    return scores.clip(0, 2)


def rank(tokenizer: Tokenizer, embeddings: Embeddings, references: Sequence[int], top: int) -> Ranking:
    ids = index(tokenizer).ids
    rows = np.flatnonzero((ids < embeddings.tensor.rows) & ~np.isin(ids, references)).astype(np.int32)
    if not len(rows):
        raise InputError("Every entry is a reference token, which leaves none to rank. Give fewer.")
    scores = distances(embeddings, references)[ids[rows]]
    order = np.argsort(scores, kind="stable")[:top]
    suspects = zip(entries(tokenizer, rows[order]), scores[order].tolist(), strict=True)
    return Ranking(
        tokenizer.fingerprint,
        embeddings.model,
        embeddings.revision,
        embeddings.tensor.name,
        tuple(references),
        entries=len(rows),
        median=round(float(np.median(scores)), 6),
        histogram=tuple(np.bincount((scores / BIN_WIDTH).astype(int)).tolist()),
        candidates=tuple(
            Suspect(
                place, entry.id, entry.piece, entry.text, round(score, 6), entry.script not in NOT_SCRIPTS
            )
            for place, (entry, score) in enumerate(suspects, start=1)
        ),
    )


def on_hub(tokenizer: Tokenizer, repo: str = "", tensor: str = "") -> HubModel | None:
    """The model in a repo. By default it is the one that the tokenizer came from, if there is one."""
    with suppress(InputError):
        if (entry := resolve(repo or tokenizer.name)).repo:
            return HubModel(entry.repo, entry.revision, table_rows(tokenizer), tensor)
    if repo:
        raise InputError(f"{repo[:100]!r} is not a repo on the Hub. Write it as owner/name.")
    return None


def in_file(tokenizer: Tokenizer, path: str, tensor: str = "") -> Embeddings:
    return open_embeddings(Path(path).expanduser(), table_rows(tokenizer), tensor)


def names_path(model: str) -> bool:
    """Whether a model's name means a file or folder. It looks at the disk."""
    return bool(model) and (model.lower().endswith(".safetensors") or names_file(model))


def is_shipped(name: str) -> bool:
    """Whether a tokenizer's name means GPT-2."""
    try:
        return resolve(name).name == "gpt2"
    except InputError:
        return False


def has_own_weights(name: str) -> bool:
    """Whether a tokenizer comes from its own model's repo, as Gemini's, which is Gemma's, does not."""
    try:
        entry = resolve(name)
        return bool(entry.repo) and resolve(entry.repo).name == entry.name and entry.basis is Basis.OWN
    except InputError:
        return False


@cache
def gpt2_ranking() -> Ranking:
    """It needs neither the tokenizer nor the model."""
    stored = json.loads(PATH.read_text(encoding="utf-8"))["ranking"]
    stored["candidates"] = tuple(Suspect(*row) for row in stored["candidates"])
    stored["reference_ids"], stored["histogram"] = tuple(stored["reference_ids"]), tuple(stored["histogram"])
    return Ranking(**stored)


def stored_form(ranking: Ranking) -> str:
    return to_json({"ranking": asdict(ranking)}) + "\n"
