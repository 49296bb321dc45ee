"""The one result type: tokens with their spans, in code points of the original text.

- Tokens that hold parts of one character each cover that whole character.
- A token with no source text (a BOS, an inserted word marker) has an empty span at its place.
- Starts never decrease. A word marker covers the space that produced it: the last of a collapsed run.
- Every character is inside a token's span or a `dropped` span. The two may overlap.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Protocol, overload

import numpy as np
from numpy.typing import NDArray

from tokviz.text import Ints, Mask, code_points, covered, is_space

# Lost text takes few tokens, which flatters a count. These are shares of a text, as `Tokenization.lost` is.
LOSS_TO_WARN = 0.01
"""Above this, a count is still given, but with the loss beside it, and it cannot be the best."""
LOSS_TO_REFUSE = 0.10
"""Above this, the tokenizer cannot encode the language, and no premium or price is given."""


class Kind(StrEnum):
    TEXT = "text"
    SPECIAL = "special"
    UNKNOWN = "unknown"

    @property
    def code(self) -> int:
        """How `Tokenization.kinds` stores this kind."""
        return KINDS.index(self)


KINDS = tuple(Kind)


class Basis(StrEnum):
    """How sure a count is, the surest first. Only the first goes unmarked."""

    OWN = "own tokenizer"
    """The publisher's file, or the one that the publisher's SDK counts this model with."""
    RECONSTRUCTED = "reconstructed"
    """A third party's model of an unpublished tokenizer, checked against the API."""
    ASSUMED = "assumed"
    """A model of a known family, counted as its relative until its publisher says otherwise."""
    ESTIMATE = "estimate"
    """Nothing is known of the tokenizer, so there is only a range."""
    REPORTED = "reported"
    """The user's own figure from the provider."""

    @property
    def mark(self) -> str:
        return "" if self is Basis.OWN else str(self)

    def or_less_sure(self, other: "Basis") -> "Basis":
        return max(self, other, key=list(Basis).index)

    def marked(self, name: str, fingerprint: str = "") -> str:
        """
        >>> Basis.OWN.marked("GPT-5"), Basis.ASSUMED.marked("GPT-6", "446a9538cb")
        ('GPT-5', 'GPT-6 (446a9538, assumed)')
        """
        about = ", ".join(filter(None, [fingerprint[:8], self.mark]))
        return f"{name} ({about})" if about else name


class Token(NamedTuple):
    id: int
    piece: str
    kind: Kind
    start: int
    end: int


class Change(NamedTuple):
    """A span that the tokenizer's normalizer rewrote, and what it became."""

    start: int
    end: int
    replacement: str


class Vocabulary(Protocol):
    """What a result needs of its tokenizer in order to describe itself."""

    def piece(self, token_id: int) -> str: ...

    def token_bytes(self, token_id: int) -> bytes: ...

    def changes(self, text: str) -> list[Change]: ...


@dataclass(frozen=True, eq=False)
class Tokenization:
    """One text as one tokenizer cuts it. It holds arrays, and makes a `Token` only when asked for one."""

    tokenizer: str
    fingerprint: str
    text: str = field(repr=False)
    ids: Ints
    starts: Ints = field(repr=False)
    ends: Ints = field(repr=False)
    kinds: NDArray[np.uint8] = field(repr=False)
    dropped: Ints = field(repr=False)
    """One `[start, end]` row for each run of characters that were wholly or partly discarded."""
    vocabulary: Vocabulary = field(repr=False)
    replaced_surrogates: int = field(default=0, repr=False)
    """How many lone surrogates of the input are U+FFFD in `text`."""
    has_ids: bool = field(default=True, repr=False)
    """If not, `ids` are only keys to `vocabulary`, and must not be shown: see `shown_id`."""
    basis: Basis = field(default=Basis.OWN, repr=False)

    @property
    def count(self) -> int:
        return len(self.ids)

    @property
    def identity(self) -> dict[str, str]:
        """As its tokenizer's."""
        return {"fingerprint": self.fingerprint, "basis": self.basis}

    def __len__(self) -> int:
        return self.count

    @overload
    def __getitem__(self, index: int) -> Token: ...

    @overload
    def __getitem__(self, index: slice) -> list[Token]: ...

    def __getitem__(self, index: int | slice) -> Token | list[Token]:
        if isinstance(index, slice):
            return [self[at] for at in range(self.count)[index]]
        token_id = int(self.ids[index])
        piece, kind = self.vocabulary.piece(token_id), KINDS[self.kinds[index]]
        return Token(token_id, piece, kind, int(self.starts[index]), int(self.ends[index]))

    def __iter__(self) -> Iterator[Token]:
        kinds = map(KINDS.__getitem__, self.kinds.tolist())
        return map(Token, self.ids.tolist(), self.pieces, kinds, self.starts.tolist(), self.ends.tolist())

    @property
    def tokens(self) -> list[Token]:
        return list(self)

    @property
    def pieces(self) -> list[str]:
        ids = self.ids.tolist()
        spelled = {token_id: self.vocabulary.piece(token_id) for token_id in set(ids)}
        return [spelled[token_id] for token_id in ids]

    def shown_id(self, token_id: int) -> int | None:
        """An ID as a page or an export gives it: None where the tokenizer's own are not known."""
        return token_id if self.has_ids else None

    def count_over(self, spans: Ints) -> Ints:
        """How many tokens hold some of each `[start, end]` row."""
        has_text = self.ends > self.starts
        begun = np.searchsorted(self.starts[has_text], spans[:, 1])
        ended = np.searchsorted(np.sort(self.ends[has_text]), spans[:, 0], side="right")
        return (begun - ended).astype(np.int32)

    def lost_mask(self) -> Mask:
        """Which characters, whitespace aside, are unknown or dropped."""
        unknown = self.kinds == Kind.UNKNOWN.code
        starts = np.concatenate([self.starts[unknown], self.dropped[:, 0]])
        ends = np.concatenate([self.ends[unknown], self.dropped[:, 1]])
        return covered(starts, ends, len(self.text)) & ~is_space(code_points(self.text))

    @cached_property
    def lost_characters(self) -> int:
        if not len(self.dropped) and Kind.UNKNOWN.code not in self.kinds:
            return 0
        return int(np.count_nonzero(self.lost_mask()))

    @property
    def lost(self) -> float:
        """The share of the text, whitespace aside, that is unknown or dropped: 0 to 1."""
        if not self.lost_characters:
            return 0.0
        return self.lost_characters / int(np.count_nonzero(~is_space(code_points(self.text))))

    @cached_property
    def changed(self) -> list[Change]:
        """What the normalizer rewrote. Computed on first use."""
        return self.changes_between(0, len(self.text))

    def changes_between(self, start: int, end: int) -> list[Change]:
        changes = self.vocabulary.changes(self.text[start:end])
        special = self.kinds == Kind.SPECIAL.code
        if changes and special.any():  # special tokens are taken out before the normalizer sees them
            spared = covered(self.starts[special], self.ends[special], len(self.text))
            changes = [change for change in changes if not spared[start + change.start]]
        return [Change(start + first, start + last, replacement) for first, last, replacement in changes]

    def _repr_html_(self) -> str:
        from tokviz.view.standalone import notebook_html

        return notebook_html(self)
