"""A text at each stage of a tokenizer, from its bytes to its IDs and back."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tokviz.engines import StageName, Tokenizer
from tokviz.engines.pre_tokens import PreToken
from tokviz.errors import InputError
from tokviz.pipeline.decoding import Stretch, round_trip
from tokviz.text import counted, listed
from tokviz.tokenization import Kind, Token, Tokenization
from tokviz.unicode.characters import code


class Item(NamedTuple):
    """Something that a stage holds, with the span of the text that it came from."""

    shown: str | bytes
    start: int
    end: int
    note: str = ""
    was: str | None = None
    """What it replaced, if the stage changed it."""
    kind: Kind = Kind.TEXT


class Stage(NamedTuple):
    name: str
    summary: str
    items: list[Item]
    """Empty where the stage did nothing."""
    stretches: Sequence[Stretch] = ()
    """For the last stage: the original beside what came back."""


def text_stages(text: str) -> list[Stage]:
    """The two stages that are the same for every tokenizer.

    >>> [stage.summary for stage in text_stages("né")]
    ['3 bytes of UTF-8.', '2 code points; 1 takes more than one byte.']
    """
    in_bytes = [Item(char.encode().hex(" ").upper(), at, at + 1) for at, char in enumerate(text)]
    points = [Item(char, at, at + 1, code(char)) for at, char in enumerate(text)]
    wide = sum(not char.isascii() for char in text)
    widths = f"{wide:,} {'takes' if wide == 1 else 'take'} more than one byte" if wide else "each is one byte"
    return [
        Stage("Bytes", f"{counted(len(text.encode()), 'byte')} of UTF-8.", in_bytes),
        Stage("Code points", f"{counted(len(text), 'code point')}; {widths}.", points),
    ]


def stage_names(tokenizers: Iterable[Tokenizer]) -> list[str]:
    """The stages that any of these tokenizers has, in order.

    >>> import tokviz
    >>> print(*stage_names([tokviz.load("chars"), tokviz.load("words")]), sep=", ")
    Pre-tokenizer, Model, IDs, Back to text
    """
    names: list[str] = list(StageName)
    present: set[str] = set()
    for tokenizer in tokenizers:
        place = 0
        for name in tokenizer.stages():
            if name not in names:  # an engine's own stage follows the one before it
                names.insert(place, name)
            place = names.index(name) + 1
            present.add(name)
    return [name for name in names if name in present]


def tokenizer_stages(
    tokenizer: Tokenizer,
    text: str,
    *,
    special: bool = False,
    bos_eos: bool = False,
    names: Iterable[str] | None = None,
) -> list[Stage]:
    """The stages that the tokenizer has. Given `names`, as for a comparison, one that it lacks says so."""
    own = tokenizer.stages()
    result = tokenizer.encode(text, special=special)
    framed = tokenizer.encode(text, special=special, bos_eos=bos_eos)

    def stage(name: str) -> Stage:
        does = own.get(name, [])
        match name:
            case StageName.NORMALIZER:
                return _normalizer(tokenizer, result, does)
            case StageName.PRE_TOKENIZER:
                return _pre_tokenizer(list(tokenizer.pre_tokens(result, special)), does)
            case StageName.MODEL:
                return _model(tokenizer, result)
            case StageName.SPECIAL_TOKENS:
                return _special_tokens(tokenizer, framed, added=framed.count - result.count)
            case StageName.IDS:
                return _ids(tokenizer, framed)
            case StageName.DECODER:
                return _back_to_text(tokenizer, text, special)
        return Stage(name, f"It {listed(does)}." if does else "None.", [])

    return [stage(name) for name in (own if names is None else names)]


def _normalizer(tokenizer: Tokenizer, result: Tokenization, does: list[str]) -> Stage:
    changes = tokenizer.normalizer_changes(result)
    items = [Item(new, start, end, was=result.text[start:end]) for start, end, new in changes]
    if not does:
        return Stage(StageName.NORMALIZER, "None: the text goes on as it is.", items)
    outcome = counted(len(items), "change") if items else "No character rewritten"
    return Stage(StageName.NORMALIZER, f"{outcome}. It {listed(does)}.", items)


def _pre_tokenizer(found: list[PreToken], does: list[str]) -> Stage:
    if not does:
        return Stage(StageName.PRE_TOKENIZER, "None: the model gets the text whole.", [])
    parts = sum(not word.before for word in found)
    outcome = "No split" if parts <= 1 else f"{parts:,} parts, which no token may cross"
    outcome += " (shown word by word)" if parts < len(found) else ""
    items = [Item(word.text, word.start, word.end) for word in found]
    return Stage(StageName.PRE_TOKENIZER, f"{outcome}. It {listed(does)}.", items)


def _model(tokenizer: Tokenizer, result: Tokenization) -> Stage:
    summary = f"{tokenizer.algorithm}: {counted(result.count, 'token')}"
    if result.lost_characters:
        summary += f", with {counted(result.lost_characters, 'character')} unknown or dropped"
    return Stage(StageName.MODEL, f"{summary}.", _pieces(tokenizer, result))


def _special_tokens(tokenizer: Tokenizer, framed: Tokenization, added: int) -> Stage:
    specials = [token for token in framed if token.kind is Kind.SPECIAL]
    marks = [tokenizer.piece(token_id) for token_id in (*tokenizer.bos_ids, *tokenizer.eos_ids)]
    if added:
        summary = f"It adds {listed(marks)}."
    else:
        summary = f"None added; for its model it would add {listed(marks)}." if marks else "It adds none."
    if read := len(specials) - added:
        summary += f" {read:,} read from the text."
    return Stage(StageName.SPECIAL_TOKENS, summary, _pieces(tokenizer, specials))


def _ids(tokenizer: Tokenizer, framed: Tokenization) -> Stage:
    if not tokenizer.has_ids:
        return Stage(StageName.IDS, "Not known.", [])
    source = f"out of {tokenizer.size:,}" if tokenizer.has_vocabulary else "numbered by first use"
    items = [Item(str(token.id), token.start, token.end, kind=token.kind) for token in framed]
    return Stage(
        StageName.IDS, f"{counted(framed.count, 'ID')}, {source}. The model sees nothing else.", items
    )


def _back_to_text(tokenizer: Tokenizer, text: str, special: bool) -> Stage:
    try:
        trip = round_trip(tokenizer, text, special=special)
    except InputError as error:
        return Stage(StageName.DECODER, str(error), [])
    summary = f"It loses {listed(trip.losses)}." if trip.losses else "Exactly the original."
    return Stage(StageName.DECODER, summary, [], trip.stretches)


def _pieces(tokenizer: Tokenizer, tokens: Iterable[Token]) -> list[Item]:
    raw = tokenizer.has_raw_pieces and tokenizer.has_vocabulary
    return [
        Item(tokenizer.token_bytes(token.id) if raw else token.piece, token.start, token.end, kind=token.kind)
        for token in tokens
    ]
