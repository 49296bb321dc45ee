"""Word tokenizers that follow written rules and learn nothing: the Penn Treebank's, and OpenNMT's.

Their libraries give tokens without offsets, and respell some, so each token is found again in the text.
"""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from importlib import metadata

import numpy as np

from tokviz.engines.base import Cut
from tokviz.engines.baselines import NoVocabulary, by_first_use, fingerprint_of
from tokviz.engines.pre_tokens import PreToken, from_tokens
from tokviz.engines.spans import spans_of_offsets
from tokviz.errors import InputError
from tokviz.text import Ints, covered, runs
from tokviz.tokenization import Token, Tokenization

Span = tuple[int, int]

_QUOTE = re.compile("\"|''|``")
_LINE = re.compile(r"[^\r\n]+")


class _RuleBased(NoVocabulary):
    algorithm = "Rules"
    is_slow = True

    @abstractmethod
    def _tokens(self, text: str) -> Iterator[tuple[str, list[Span]]]:
        """Each token as the library spells it, and the stretches of the text that it is made of."""

    def pre_tokens(self, result: Tokenization, special: bool) -> Iterable[PreToken]:
        """Tokens that touch are one word."""
        words: list[list[Token]] = []
        for token in result:
            if not words or words[-1][-1].end < token.start:
                words.append([])
            words[-1].append(token)
        return [from_tokens(result.text[word[0].start : word[-1].end], word) for word in words]

    def _cut(self, text: str, special: bool) -> Cut:
        found = list(self._tokens(text))
        ids, vocabulary = by_first_use(piece.encode() for piece, _ in found)
        spans = spans_of_offsets(_rows([(own[0][0], own[-1][1]) for _, own in found]), len(text))
        kept = _rows([span for _, own in found for span in own])
        return ids, spans._replace(dropped=runs(~covered(kept[:, 0], kept[:, 1], len(text)))), vocabulary


def _rows(spans: list[Span]) -> Ints:
    return np.array(spans, dtype=np.int32).reshape(-1, 2)


class TreebankTokenizer(_RuleBased):
    """
    >>> TreebankTokenizer("treebank").encode('They can\\'t "win".').pieces
    ['They', 'ca', "n't", '``', 'win', "''", '.']
    """

    fixed_rule = "it splits off punctuation and the endings of English contractions"
    caveat = (
        "The Penn Treebank's rules, run by NLTK. Stanford CoreNLP follows them, but this is not CoreNLP. "
        "They expect one sentence, so only the last full stop is split off."
    )

    def __init__(self, name: str) -> None:
        from nltk.tokenize.treebank import TreebankWordTokenizer

        self.name, self.fingerprint = name, fingerprint_of(f"nltk=={metadata.version('nltk')} treebank")
        self._library = TreebankWordTokenizer()

    def _tokens(self, text: str) -> Iterator[tuple[str, list[Span]]]:
        """The library's own `span_tokenize` fails on some runs of quotation marks."""
        try:
            pieces = self._library.tokenize(text)
        except TimeoutError as error:
            raise InputError(f"{self.name} gave up: NLTK's rules took too long. Shorten the text.") from error
        end = 0
        for piece in pieces:
            if piece in ("``", "''") and (quote := _QUOTE.search(text, end)):
                start, end = quote.span()
            else:
                start = text.index(piece, end)
                end = start + len(piece)
            yield piece, [(start, end)]


class OpenNmtTokenizer(_RuleBased):
    """It takes a line at a time, as OpenNMT's command does.

    The library's `space` mode is left out: some texts with a ￨ in them crash the process.
    """

    def __init__(self, name: str, mode: str) -> None:
        import pyonmttok

        self.name, self.fingerprint = name, fingerprint_of(f"pyonmttok=={pyonmttok.__version__} {mode}")
        self.fixed_rule = {
            "conservative": "it splits off punctuation, but keeps numbers and hyphenated words whole",
            "aggressive": "it splits wherever letters, digits and punctuation meet",
            "char": "each character, with its marks, is one token",
        }[mode]
        self.caveat = f"OpenNMT's {mode} mode. A joiner, ￭, marks where a token touched its neighbour."
        self._marked = pyonmttok.Tokenizer(mode, joiner_annotate=True)
        self._verbatim = pyonmttok.Tokenizer(mode, no_substitution=True)

    def _tokens(self, text: str) -> Iterator[tuple[str, list[Span]]]:
        for line in _LINE.finditer(text):
            end = line.start()
            for piece, surface in zip(self._marked(line[0]), self._verbatim(line[0]), strict=True):
                stretches = _stretches(text, surface, end)
                end = stretches[-1][1]
                yield piece, stretches


def _stretches(text: str, surface: str, at: int) -> list[Span]:
    r"""Where a token's characters next stand. OpenNMT removes control characters, even inside a word.

    >>> _stretches("a b\x01c", "bc", 1)
    [(2, 3), (4, 5)]
    """
    at = text.index(surface[0], at)
    if text.startswith(surface, at):
        return [(at, at + len(surface))]
    found = []
    for character in surface:
        at = text.index(character, at) + 1
        found.append((at - 1, at))
    return found
