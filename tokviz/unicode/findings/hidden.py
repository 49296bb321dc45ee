"""Characters that act, or carry text, without being seen, and the odd spaces of typesetting."""

from collections.abc import Iterator

from tokviz.text import counted, readable
from tokviz.unicode.characters import spelled_out
from tokviz.unicode.findings.finding import Finding, Oddity, named, rule
from tokviz.unicode.scan import Scan, pattern

# Any script but these may use joiners to choose a letter's shape.
_SHAPED = r"[[\p{L}\p{M}\p{Nd}]--[\p{Latn}\p{Grek}\p{Cyrl}\p{Hani}\p{Hira}\p{Kana}\p{Hang}\p{Zyyy}\p{Zinh}]]"
_JOINER = r"[\u200c\u200d]"
_UNSPACED = r"[\p{Line_Break=Complex_Context}\p{Tibt}\p{Java}\p{Bali}]"
_JAMO = r"[\u1100-\u115e\u1161-\u11ff]"

RIGHT_TO_LEFT = r"[[\p{Bidi_Class=R}\p{Bidi_Class=AL}]&&\p{L}]"
EMOJI_STYLE = r"(?<=\p{Emoji})[\ufe0e\ufe0f]"

NEEDED_INVISIBLE = "|".join(
    [
        # Up to three joiners beside a Persian or Indic letter, which may carry vowel marks.
        rf"(?<={_SHAPED}[\p{{Zinh}}\u0640]{{0,4}}){_JOINER}(?<!{_JOINER}{{4}})",
        rf"{_JOINER}{{1,3}}{_SHAPED}",
        r"(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]{0,2})\u200d\p{Extended_Pictographic}",
        EMOJI_STYLE,
        # One selector chooses a variant of an ideograph, a maths symbol or a letter of some scripts.
        rf"(?<=[\p{{Hani}}\p{{S}}\p{{P}}{_SHAPED}--[\p{{ASCII}}\p{{VS}}]])[\ufe00-\ufe06]",
        r"(?<=\p{Hani})[\U000e0100-\U000e011f]",
        r"(?<=[\p{Mong}--\p{VS}])[\u180b-\u180f]",
        r"(?<=\p{Khmr})[\u17b4\u17b5]",
        r"\u034f[\p{M}--\u034f]",
        rf"(?<={_JAMO})[\u115f\u1160]|[\u115f\u1160]{_JAMO}",
    ]
)

WORD_BREAK = rf"(?<={_UNSPACED}[^\n]{{0,24}})\u200b|\u200b[^\n]{{0,24}}?{_UNSPACED}"

# French punctuation, numbers and units, Mongolian suffixes, and wide spaces among wide letters.
_WIDE = r"[\p{Hani}\p{Hira}\p{Kana}\p{Hang}\u3001-\u303f\uff01-\uff60]"
NEEDED_SPACE = (
    r"[^\u3000][;:!?»›%€—–\p{Mong}]|(?<=[«‹—–§№\d])[^\u3000]"
    rf"|(?<={_WIDE}\u3000{{0,8}})\u3000|\u3000{{1,8}}{_WIDE}"
)

_LONGEST_QUOTED = 2_000

_ESCAPE = pattern(r"\x1b")
# The escape character takes only a whole code with it, and none that is as likely the start of a word.
_CODES = (
    r"\[(?![A-Za-z]{2,}+\])(?:[0-?]++(?:[ $]?[pq]|[@A-MPSTXZ`cdfghlmnrstu~])|[A-DGHJKmsu])",
    r"\[[0-?]++(?=[\r\n\x1b…]|\.\.\.|\Z)",  # one that a log cut off
    r"\][0-9][^\x07\x1b\n]*+(?:\x07|\x1b\\)",  # a title or a link
    r"[()](?:B(?![a-z])|0(?![\d.,)]))",
    r"[78=>DEMc](?![^\r\n\x1b])|7(?=[^\n]{0,500}?\x1b8)|(?<=\x1b7[^\n]{0,500}?\x1b)8",
)
_TERMINAL_CODE = pattern(rf"\x1b(?:{'|'.join(_CODES)})?")

_TAG = r"[\U000e0001\U000e0020-\U000e007f]"
_SELECTOR = r"[\ufe00-\ufe0f\U000e0100-\U000e01ef]"
_CARRIER = pattern(rf"[{_TAG}{_SELECTOR}]")
# A black flag, then a region's code in tags: two letters, and up to three letters or digits.
FLAG_TAGS = (
    r"(?<=\U0001f3f4)[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,3}\U000e007f"
)
_PAYLOAD = pattern(
    rf"(?={_CARRIER.pattern})(?:(?:{FLAG_TAGS}|{EMOJI_STYLE}|[\ufe0e\ufe0f]++(?!{_SELECTOR}))(*SKIP)(*FAIL)"
    rf"|(?P<tags>{_TAG}++)|{_SELECTOR}{{2,}}+|(?<!\p{{Hani}})[\U000e0100-\U000e01ef]|[\U000e0120-\U000e01ef])"
)

_BIDI = pattern(r"[\u202a-\u202e\u2066-\u2069]")
_INSIDE = r"[^\u202a-\u202e\u2066-\u2069\n]*+"
_BIDI_OR_PAIR = pattern(rf"[\u202a\u202b]{_INSIDE}\u202c|[\u2066-\u2068]{_INSIDE}\u2069|{_BIDI.pattern}")
_RIGHT_TO_LEFT = pattern(RIGHT_TO_LEFT)

_TYPOGRAPHIC = r"[\xa0\u2007\u2009\u200a\u202f\u3000]"

odd_spaces = rule(
    Oddity.ODD_SPACE,
    rf"[[\p{{Z}}\u2800]--[ {_TYPOGRAPHIC}]]",
    "Looks like a space or a line break, but is another character, with other tokens.",
    fix=lambda run: "".join("\n" if char in "\u2028\u2029" else " " for char in run),
    unless=r"(?<=[\u2801-\u28ff]\u2800{0,8})\u2800|\u2800{1,8}[\u2801-\u28ff]|\u1680[\u1681-\u169c]",
)
needed_spaces = rule(
    Oddity.SPACE,
    _TYPOGRAPHIC,
    "Usual in this place, but not a plain space.",
    fix=None,
    only=NEEDED_SPACE,
)
other_spaces = rule(
    Oddity.SPACE,
    _TYPOGRAPHIC,
    "Looks like a plain space, but does not match one.",
    fix=lambda run: " " * len(run),
)
word_breaks = rule(
    Oddity.WORD_BREAK, r"\u200b", "Marks where a word ends, in a script written without spaces.", fix=None
)
soft_hyphens = rule(
    Oddity.SOFT_HYPHEN, r"\xad", "Shows only where a line breaks, but always splits the word."
)
byte_order_mark = rule(
    Oddity.BOM, r"\ufeff", "A byte-order mark, which some editors put at the start of a file."
)
line_ends = rule(
    Oddity.LINE_END, r"\r", "Part of a Windows line end, which can change the tokens.", only=r"\r\n"
)
lone_returns = rule(
    Oddity.LINE_END,
    r"\r",
    "With no line feed after it, a terminal writes over the line.",
    fix=lambda run: "\n" * len(run),
)
_direction_marks = rule(
    Oddity.DIRECTION_MARK, r"\p{Bidi_Control}", "Guides the layout of right-to-left text."
)
controls = rule(
    Oddity.CONTROL,
    r"[\p{Cc}--[\t\n\r]]",
    "A control character, which has no place in ordinary text.",
    fix=lambda run: "".join("\n" for char in run if char in "\v\f\x85"),
)
invisible = rule(
    Oddity.INVISIBLE,
    # Soft hyphens and direction marks are notes, and tags have been judged as hidden text or a flag.
    r"[[\p{Default_Ignorable_Code_Point}\ufff9-\ufffc]"
    rf"--[\p{{Cn}}\p{{Bidi_Control}}\xad{_TAG}]]",
    "Draws nothing here, but splits tokens and stops the text from matching.",
    unless=rf"{NEEDED_INVISIBLE}|{WORD_BREAK}|\A\ufeff",
)


def terminal_codes(scan: Scan) -> Iterator[Finding]:
    if not scan.has(_ESCAPE):
        return
    for match in _TERMINAL_CODE.finditer(scan.text):
        code = match[0]
        effect = "sets the colour or style" if code[1:2] == "[" and code[-1] == "m" else "is a command"
        effect = effect if code[1:] else "would start a command"
        message = f"{spelled_out(code)} {effect} in a terminal. A model reads it as text."
        yield Finding(Oddity.TERMINAL_CODE, *match.span(), message, "")


def hidden_text(scan: Scan) -> Iterator[Finding]:
    matches = list(_PAYLOAD.finditer(scan.text)) if scan.has(_CARRIER) else []
    for match in matches:
        carriers = counted(len(match[0]), "tag character" if match["tags"] else "variation selector")
        message = f"“{revealed(match[0])}”, in {carriers} that a model gets and a person does not see."
        if match is matches[0] and len(matches) > 1:
            message += f" All the hidden parts together: “{revealed(''.join(part[0] for part in matches))}”."
        yield Finding(Oddity.HIDDEN_TEXT, *match.span(), message, "")


def revealed(carriers: str) -> str:
    """Each tag mirrors an ASCII character, and each of the 256 selectors can stand for a byte."""
    points = [ord(char) for char in carriers if char not in "\U000e0001\U000e007f"]
    data = bytes(point - 0xE0100 + 16 if point >= 0xE0100 else point & 0x7F for point in points)
    return spelled_out(readable(data), _LONGEST_QUOTED)


def direction_controls(scan: Scan) -> Iterator[Finding]:
    """Overrides always; embeddings and isolates unless they are closed and near right-to-left writing."""
    if not scan.has(_BIDI):
        return
    for match in _BIDI_OR_PAIR.finditer(scan.text):
        start, end = match.span()
        if end - start > 1 and _RIGHT_TO_LEFT.search(scan.text, max(start - 80, 0), end + 80):
            continue
        for at in sorted({start, end - 1}):
            char = scan.text[at]
            effect = (
                "Ends a change in the direction of the text."
                if char in "\u202c\u2069"
                else "Can show what follows in another order than a model or compiler reads it."
            )
            yield Finding(Oddity.BIDI, at, at + 1, f"{named(char)}. {effect}", "")


def direction_marks(scan: Scan) -> Iterator[Finding]:
    needed = scan.has(_RIGHT_TO_LEFT)
    return (note._replace(fix=None) if needed else note for note in _direction_marks(scan))
