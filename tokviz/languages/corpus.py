"""Parallel corpora: the same segments in several languages. `assets/corpora/CREDITS.md` has the sources."""

import difflib
import json
import lzma
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

import unicodedata2

from tokviz.errors import InputError
from tokviz.languages.tags import ALSO_CALLED, Language, nearest
from tokviz.paths import asset
from tokviz.text import counted

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Corpus:
    name: str
    """`udhr`, `flores200`, `everyday`, or the name of the user's file."""
    title: str
    """As it reads in a sentence: "the Universal Declaration of Human Rights"."""
    unit: str
    """What a segment is: `article`, `sentence`, `row`, `line` or `string`."""
    length: int
    languages: Mapping[str, Language] = field(repr=False)
    """By code."""
    texts: Mapping[str, Sequence[str]] = field(repr=False)
    """Each language's segments as stored, by code, with "" for a missing one. FLORES-200 ships with none."""
    caveat: str = ""
    is_bundled: bool = True
    file_ends: tuple[int, ...] = ()
    """The segments that end a FLORES file, where joining the corpus as Petrov did leaves an extra space."""
    keys: Sequence[str] = field(default=(), repr=False)
    """What the user's files call each segment, if they name them."""
    source: str = ""
    """The code of the text that the others translate, if the files say."""

    @property
    def description(self) -> str:
        return f"{self.title}, {counted(self.length, self.unit)}"

    def segments(self, code: str, *, as_is: bool = False) -> Sequence[str]:
        """One language's segments, in NFC unless `as_is`."""
        return [self.segment(code, index, as_is=as_is) for index in range(self.length)]

    def segment(self, code: str, index: int, *, as_is: bool = False) -> str:
        text = self.texts[code][index]
        return text if as_is else unicodedata2.normalize("NFC", text)

    def text(self, code: str) -> str:
        """One language as a running text in NFC, a segment to a line."""
        return "\n".join(filter(None, self.segments(code)))

    def match(self, name: str) -> Language | None:
        """The language of a tag, code or name, in any case; else the nearest in the same script."""
        name = name.strip().casefold()
        return self._spellings.get(name) or nearest(ALSO_CALLED.get(name, name), self.languages.values())

    def find(self, name: str) -> Language:
        if found := self.match(name):
            return found
        close = difflib.get_close_matches(name.strip().casefold()[:100], self._spellings)
        near = dict.fromkeys(self._spellings[spelling].code for spelling in close)
        few = list(self.languages) if len(self.languages) <= 12 else []
        hint = f"Choose from: {', '.join(few or near)}." if few or near else "Give a code or an English name."
        raise InputError(f"There is no language {name[:100]!r} in {self.title}. {hint}")

    @property
    def english(self) -> Language | None:
        return self.match("en")

    @property
    def default_pivot(self) -> Language | None:
        """The source, or English if the source is another language or unknown."""
        source = self.languages.get(self.source)
        return source if source and source.tag.partition("-")[0] == "en" else self.english or source

    def key(self, index: int) -> str:
        return self.keys[index] if self.keys else f"{self.unit} {index + 1}"

    @cached_property
    def _spellings(self) -> dict[str, Language]:
        found: dict[str, Language] = {}
        for kind in ("code", "tag", "name", "own_name"):
            for language in self.languages.values():
                if spelling := getattr(language, kind):
                    found.setdefault(spelling.casefold(), language)
        return found


@cache
def declaration() -> Corpus:
    """The 30 articles of the Universal Declaration of Human Rights, in 532 translations.

    >>> corpus = declaration()
    >>> corpus.segments(corpus.find("French").code)[2]
    'Tout individu a droit à la vie, à la liberté et à la sûreté de sa personne.'
    """
    content = json.loads(lzma.decompress(asset("corpora", "udhr.json.xz").read_bytes()))
    return Corpus(
        "udhr",
        "the Universal Declaration of Human Rights",
        "article",
        len(content["texts"]["eng"]),
        {fields["code"]: Language(**fields) for fields in content["languages"]},
        content["texts"],
        caveat="The UDHR is one short, formal text, so everyday writing may differ.",
    )


@cache
def flores200() -> Corpus:
    """FLORES-200's languages, without its text: `tokviz.languages.counts` has its counts."""
    content = json.loads(asset("corpora", "flores200", "languages.json").read_bytes())
    languages = {fields["code"]: Language(**fields) for fields in content["languages"]}
    caveat = "FLORES-200 is news and reference prose, translated from English."
    return Corpus("flores200", "FLORES-200", "sentence", content["length"], languages, {}, caveat)


@cache
def everyday() -> Corpus:
    """A dozen short sentences in twenty languages, for a projector."""
    content = tomllib.loads(asset("corpora", "everyday.toml").read_text(encoding="utf-8"))
    texts = {tag: text.splitlines() for tag, text in content["texts"].items()}
    languages = {tag: replace(flores200().find(tag), code=tag) for tag in texts}
    caveat = "These sentences are model-written. They illustrate, and are too few to rank by."
    return Corpus(
        "everyday", "model-written everyday text", "sentence", len(texts["en"]), languages, texts, caveat
    )


BUNDLED = {"flores200": flores200, "udhr": declaration, "everyday": everyday}


class Preset(NamedTuple):
    title: str
    tags: tuple[str, ...]


@cache
def presets() -> dict[str, Preset]:
    content = tomllib.loads(asset("corpora", "presets.toml").read_text(encoding="utf-8"))
    return {key: Preset(group["title"], tuple(group["tags"])) for key, group in content["presets"].items()}
