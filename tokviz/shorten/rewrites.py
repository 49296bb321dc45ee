"""The rewrites that are tried on a text, and those that save tokens."""

import textwrap
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from tokviz.engines import Tokenizer
from tokviz.engines.editing import Versions
from tokviz.limits import check_text
from tokviz.shorten import data, html_parts, layout, pdf_text
from tokviz.shorten.data import Rewritten
from tokviz.shorten.prompt import Prompt
from tokviz.text import well_formed
from tokviz.unicode.cleaning import fixable, with_fixes
from tokviz.unicode.findings import Oddity
from tokviz.unicode.forms import normalize

_HIDDEN = (
    Oddity.INVISIBLE,
    Oddity.HIDDEN_TEXT,
    Oddity.BIDI,
    Oddity.CONTROL,
    Oddity.TERMINAL_CODE,
    Oddity.SOFT_HYPHEN,
    Oddity.DIRECTION_MARK,
    Oddity.BOM,
)


class Rule(NamedTuple):
    title: str
    apply: Callable[[Prompt], Rewritten]


def _always(rewrite: Callable[[Prompt], str], *losses: str) -> Callable[[Prompt], Rewritten]:
    """A rewrite that gives up the same in any text."""
    return lambda prompt: Rewritten(rewrite(prompt), losses)


def _dedented(prompt: Prompt) -> str:
    return textwrap.dedent(prompt.text) if prompt.text.lstrip("\r\n")[:1] in " \t" else prompt.text


def _cleaned(kinds: tuple[Oddity, ...], prompt: Prompt) -> str:
    return with_fixes(prompt.text, fixable(prompt.review, kinds))


# The names are part of `tokviz shorten --json` and of links.
RULES = {
    "minified-json": Rule("Minified JSON", data.minified),
    "toon": Rule("JSON as TOON", data.as_toon),
    "yaml": Rule("JSON as YAML", data.as_yaml),
    "csv": Rule("JSON as CSV", data.as_csv),
    "markdown-tables": Rule("Tables without padding", _always(layout.tables)),
    "joined-lines": Rule(
        "Broken lines joined, ligatures undone",
        _always(pdf_text.joined_lines, "line breaks", "a real hyphen that stood at the end of a line"),
    ),
    "html-text": Rule(
        "HTML down to its text",
        _always(html_parts.without_html, "tags and emphasis", "links' addresses", "scripts and styles"),
    ),
    "blank-space": Rule(
        "Less blank space",
        _always(layout.blank_space, "alignment by spaces", "extra blank lines and line ends"),
    ),
    "margin": Rule("Without its margin", _always(_dedented, "the indentation that all lines share")),
    "hidden-characters": Rule(
        "Without hidden characters",
        _always(partial(_cleaned, _HIDDEN), "whatever they carried or controlled"),
    ),
    "mojibake": Rule(
        "Mojibake repaired", _always(partial(_cleaned, (Oddity.MOJIBAKE,)), "the garbled spelling")
    ),
    "nfc": Rule(
        "Normalized to NFC",
        _always(
            lambda prompt: normalize("NFC", prompt.text), "the exact code points, though it reads the same"
        ),
    ),
}


class Rewrite(NamedTuple):
    name: str
    text: str
    losses: tuple[str, ...]
    counts: dict[str, int]

    @property
    def title(self) -> str:
        return RULES[self.name].title

    @property
    def lossless(self) -> bool:
        return not self.losses

    @property
    def verdict(self) -> str:
        return "Lossless." if self.lossless else f"Gives up {'; '.join(self.losses)}."

    def record(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            "text": self.text,
            "lossless": self.lossless,
            "gives_up": list(self.losses),
            "counts": self.counts,
        }


class Suggestions(NamedTuple):
    counts: dict[str, int]
    """Of the text as it is."""
    rewrites: list[Rewrite]
    """The shortest first."""


def suggest(
    text: str, tokenizers: Mapping[str, Tokenizer], *, special: bool = False, bos_eos: bool = False
) -> Suggestions:
    """The rewrites that take fewer tokens with one of the tokenizers, and more with none.

    >>> import tokviz
    >>> found = suggest('{\\n    "a": [1, 2]\\n}', {"llama3": tokviz.load("llama3")})
    >>> found.counts, found.rewrites[0]
    ({'llama3': 12}, Rewrite(name='minified-json', text='{"a":[1,2]}', losses=(), counts={'llama3': 7}))
    """
    prompt = Prompt(well_formed(text)[0])
    check_text(prompt.text)
    versions = Versions(prompt.text, special)

    def counts(version: str) -> dict[str, int]:
        return {
            name: versions.count(one, version) + bos_eos * len((*one.bos_ids, *one.eos_ids))
            for name, one in tokenizers.items()
        }

    tried = {}
    # The libraries count outside the interpreter, so the next rewrite is made meanwhile.
    with ThreadPoolExecutor(1) as counter:
        original = counter.submit(counts, prompt.text)
        for name, rule in RULES.items():
            version, losses = rule.apply(prompt)
            if version != prompt.text and version.strip() and version not in tried:
                tried[version] = name, losses, counter.submit(counts, version)
    before = original.result()
    rewrites = [
        Rewrite(name, version, losses, after.result()) for version, (name, losses, after) in tried.items()
    ]
    saving = (
        one
        for one in rewrites
        if one.counts != before and all(one.counts[name] <= before[name] for name in before)
    )
    return Suggestions(before, sorted(saving, key=lambda one: sum(one.counts.values())))


def count_beside(count: int, before: int) -> str:
    """
    >>> count_beside(464, 691), count_beside(999, 1000), count_beside(5, 5)
    ('464 (−33%)', '999 (−0.1%)', '5')
    """
    if count == before or not before:
        return f"{count:,}"
    share = (count - before) / before
    return f"{count:,} ({share:+.{0 if abs(share) >= 0.01 else 1}%})".replace("-", "−")
