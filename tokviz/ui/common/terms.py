"""The field's words, each of which explains itself on hover, on a tap and with the keyboard's focus."""

import re
import tomllib
from functools import cache
from html import escape

from tokviz.paths import asset
from tokviz.text import inert


def explained(text: str) -> str:
    """Any text as HTML, with commands and the first use of each term marked. Quotations are the user's.

    >>> explained("<NFC> and “NFD”: NFC.")  # doctest: +ELLIPSIS
    '&lt;<dfn class="tv-term" tabindex="0" data-meaning="...">NFC</dfn>&gt; and “NFD”: NFC.'
    >>> explained("Run `tokviz fetch` for “`tokviz fetch`”.")
    'Run <code>tokviz fetch</code> for “`tokviz fetch`”.'
    """
    meanings, pattern = _terms()
    seen = set()

    def mark(match: re.Match[str]) -> str:
        if match[0].startswith("`"):
            return f"<code>{match[0].strip('`')}</code>"
        if not match[1] or (term := match[1].lower()) in seen:
            return match[0]
        seen.add(term)
        return f'<dfn class="tv-term" tabindex="0" data-meaning="{escape(meanings[term])}">{match[0]}</dfn>'

    return pattern.sub(mark, escape(inert(text)))


@cache
def _terms() -> tuple[dict[str, str], re.Pattern[str]]:
    terms: dict[str, str] = tomllib.loads(asset("terms.toml").read_text(encoding="utf-8"))
    spellings = (f"[{term[0]}{term[0].upper()}]{re.escape(term[1:])}" for term in terms)
    pattern = (
        rf"“[^”]*”|`(?:tokviz|pip|uv|hf|ollama) [^`]*`|(?<![\w./-])({'|'.join(spellings)})s?(?![\w/-]|\.\w)"
    )
    return {term.lower(): meaning for term, meaning in terms.items()}, re.compile(pattern)
