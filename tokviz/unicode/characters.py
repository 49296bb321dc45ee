"""What Unicode says about one character, from current data and not the interpreter's older tables."""

from typing import NamedTuple

import regex
import unicodedata2

from tokviz import character_data

UNICODE_VERSION: str = unicodedata2.unidata_version

CATEGORIES = {
    "Lu": "Uppercase letter",
    "Ll": "Lowercase letter",
    "Lt": "Titlecase letter",
    "Lm": "Modifier letter",
    "Lo": "Letter",
    "Mn": "Nonspacing mark",
    "Mc": "Spacing mark",
    "Me": "Enclosing mark",
    "Nd": "Decimal digit",
    "Nl": "Letter number",
    "No": "Other number",
    "Pc": "Connector punctuation",
    "Pd": "Dash",
    "Ps": "Opening punctuation",
    "Pe": "Closing punctuation",
    "Pi": "Opening quote",
    "Pf": "Closing quote",
    "Po": "Punctuation",
    "Sm": "Maths symbol",
    "Sc": "Currency symbol",
    "Sk": "Modifier symbol",
    "So": "Symbol",
    "Zs": "Space",
    "Zl": "Line separator",
    "Zp": "Paragraph separator",
    "Cc": "Control",
    "Cf": "Format",
    "Cs": "Surrogate",
    "Co": "Private use",
    "Cn": "Unassigned",
}

# Controls have no name in Unicode, only aliases, which the library can look up but not list.
_C0 = (
    "NULL,START OF HEADING,START OF TEXT,END OF TEXT,END OF TRANSMISSION,ENQUIRY,ACKNOWLEDGE,ALERT,BACKSPACE,"
    "CHARACTER TABULATION,LINE FEED,LINE TABULATION,FORM FEED,CARRIAGE RETURN,SHIFT OUT,SHIFT IN,"
    "DATA LINK ESCAPE,DEVICE CONTROL ONE,DEVICE CONTROL TWO,DEVICE CONTROL THREE,DEVICE CONTROL FOUR,"
    "NEGATIVE ACKNOWLEDGE,SYNCHRONOUS IDLE,END OF TRANSMISSION BLOCK,CANCEL,END OF MEDIUM,SUBSTITUTE,ESCAPE,"
    "FILE SEPARATOR,GROUP SEPARATOR,RECORD SEPARATOR,UNIT SEPARATOR"
)
_CONTROL_NAMES = {chr(point): alias for point, alias in enumerate(_C0.split(","))}
_CONTROL_NAMES |= {"\x7f": "DELETE", "\x85": "NEXT LINE", "\x9b": "CONTROL SEQUENCE INTRODUCER"}

# What draws nothing, or nothing that tells it from its neighbours.
UNSEEN = regex.compile(r"(?V1)[[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc]--[ ]]")
_ABBREVIATIONS = (
    "NUL BEL BS VT FF CR ESC DEL NEL NBSP SHY CGJ ALM ZWSP ZWNJ ZWJ LRM RLM NNBSP WJ BOM VS15 VS16"
)
_BIDI_ABBREVIATIONS = "LRE RLE PDF LRO RLO LRI RLI FSI PDI"
_MARKS = {
    **{
        unicodedata2.lookup(short): f"⟨{short}⟩"
        for short in f"{_ABBREVIATIONS} {_BIDI_ABBREVIATIONS}".split()
    },
    **{chr(0xDC00 + byte): f"⟨byte {byte:02X}⟩" for byte in range(0x80, 0x100)},  # from `surrogateescape`
    "\n": "↵",
    "\t": "⇥",
}
_UNMARKED = {mark: char for char, mark in _MARKS.items()}
_MARK = regex.compile(r"⟨U\+((?:10|[0-9A-F])?[0-9A-F]{4})⟩|⟨[A-Z]{2}[A-Z\d]*⟩|[↵⇥]")
_TO_SPELL = regex.compile(f"{UNSEEN.pattern}|(?={_MARK.pattern}).")  # a real ↵ must not pass for a line feed


class Character(NamedTuple):
    code_point: str
    name: str
    category: str
    script: str
    block: str
    bytes: str


def describe(char: str) -> Character:
    """
    >>> describe("é")[:4]
    ('U+00E9', 'LATIN SMALL LETTER E WITH ACUTE', 'Lowercase letter (Ll)', 'Latin')
    """
    kind = category(char)
    data = char.encode("utf-8", "surrogatepass").hex(" ").upper()
    return Character(code(char), name(char), f"{CATEGORIES[kind]} ({kind})", script(char), block(char), data)


def code(char: str) -> str:
    return f"U+{ord(char):04X}"


def name(char: str) -> str:
    """The character's name, or for one that has none, what it is: `<private use>`."""
    known: str = unicodedata2.name(char, "") or _CONTROL_NAMES.get(char, "")
    return known or f"<{CATEGORIES[category(char)].lower()}>"


def label(char: str) -> str:
    """
    >>> label("\\u200b")
    'U+200B ZERO WIDTH SPACE'
    """
    return _MARKS[char][1:-1] if "\udc80" <= char <= "\udcff" else f"{code(char)} {name(char)}"


def labels(text: str, most: int = 4) -> str:
    """The labels of the first few characters, or `nothing`."""
    rest = [f"{len(text) - most:,} more"] * (len(text) > most)
    return " + ".join([*map(label, text[:most]), *rest]) or "nothing"


def category(char: str) -> str:
    """The two-letter general category: a key of `CATEGORIES`."""
    general: str = unicodedata2.category(char)
    return general


def script(char: str) -> str:
    """`Latin`, `Han`; `Common` or `Inherited` for what many scripts share."""
    return character_data.script_name(character_data.script_code(char))


def block(char: str) -> str:
    return character_data.block(char)


def spelled_out(text: str, most: int = 60) -> str:
    """The start of a text, with what cannot be seen named, fit for a message or a table.

    >>> spelled_out("pay\\u200bpal\\n")
    'pay⟨ZWSP⟩pal↵'
    """
    shown = _TO_SPELL.sub(lambda match: _MARKS.get(match[0]) or f"⟨{code(match[0])}⟩", text[:most])
    return shown + "…" * (len(text) > most)


def read_back(shown: str) -> str:
    """The text that `spelled_out` shows in this way.

    >>> read_back("a⟨CR⟩↵⟨U+2003⟩⟨b⟩")
    'a\\r\\n\\u2003⟨b⟩'
    """
    return _MARK.sub(
        lambda mark: chr(int(mark[1], 16)) if mark[1] else _UNMARKED.get(mark[0], mark[0]), shown
    )
