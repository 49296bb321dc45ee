"""Whether a word is one token. It is encoded, not looked up, so the tokenizer's own normalizer decides."""

from enum import StrEnum
from typing import NamedTuple

from tokviz.engines import Tokenizer
from tokviz.text import readable
from tokviz.tokenization import Kind, Token, Tokenization
from tokviz.unicode.edits import replaced

# Some tokenizers put a space of their own before a text, so the word's space must follow another word.
_WORD_BEFORE = "a"


class Verdict(StrEnum):
    YES = "Yes"
    AFTER_SPACE = "Only after a space"
    ALONE = "Only with no space before it"
    NO = "No"


class Encoded(NamedTuple):
    tokens: list[Token]
    spellings: list[str]
    """Each token's text, spelled as its entry is."""
    is_lost: bool
    """Whether some of the word is unknown to the vocabulary, or dropped for want of an entry."""

    @property
    def is_one_token(self) -> bool:
        return len(self.tokens) == 1 and not self.is_lost


class WordTokens(NamedTuple):
    alone: Encoded | None
    """As a text of its own. None if the word was given with its space."""
    after_space: Encoded

    @property
    def verdict(self) -> Verdict:
        alone = (self.alone or self.after_space).is_one_token
        if self.after_space.is_one_token:
            return Verdict.YES if alone else Verdict.AFTER_SPACE
        return Verdict.ALONE if alone else Verdict.NO


def word_tokens(tokenizer: Tokenizer, word: str) -> WordTokens:
    """A word's tokens in both of its usual places. A special token's spelling counts as that token.

    >>> import tokviz
    >>> found = word_tokens(tokviz.load("llama3"), "strawberry")
    >>> print(found.verdict, found.alone.spellings, found.after_space.spellings)
    Only after a space ['str', 'aw', 'berry'] [' strawberry']
    """
    has_space = word.startswith(" ")
    alone = None if has_space else _encoded(tokenizer, "", word)
    return WordTokens(alone, _encoded(tokenizer, _WORD_BEFORE, word if has_space else f" {word}"))


def normalized(tokenizer: Tokenizer, text: str) -> str:
    """What its normalizer makes of a text, less the spaces that BERT's puts around a Chinese character."""
    return replaced(
        text, ((start, end, new.strip(" ") or new) for start, end, new in tokenizer.changes(text))
    )


def _encoded(tokenizer: Tokenizer, before: str, word: str) -> Encoded:
    result = tokenizer.encode(before + word, special=True)
    tokens = result[len(tokenizer.ids(before)) if before else 0 :]
    spellings = [_spelling(tokenizer, result, token) for token in tokens]
    return Encoded(tokens, spellings, _is_lost(result, len(before)))


def _spelling(tokenizer: Tokenizer, result: Tokenization, token: Token) -> str:
    if tokenizer.has_entries and token.kind is Kind.TEXT:
        return readable(tokenizer.entry_bytes(token.id))
    # Claude's pieces are in lower case, and its mark for a capital has no text.
    text, source = readable(result.vocabulary.token_bytes(token.id)), result.text[token.start : token.end]
    return (source if source.strip().lower() == text.strip() else text) or token.piece


def _is_lost(result: Tokenization, start: int) -> bool:
    """What the normalizer removes, such as an accent, is not lost: that is how it reads the word."""
    lost = result.lost_mask()
    for change in result.changed:
        lost[change.start : change.end] = False
    return bool(lost[start:].any()) or any(
        token.kind is Kind.UNKNOWN and token.end > start for token in result
    )
