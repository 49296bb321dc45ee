"""A text at each stage of a tokenizer, from its bytes to its IDs and back."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tokviz.engines import Algorithm, Tokenizer
from tokviz.engines.sentencepiece_engine import SentencePieceTokenizer
from tokviz.engines.tiktoken_engine import TiktokenTokenizer
from tokviz.engines.tokenizers_engine import HuggingFaceTokenizer
from tokviz.errors import InputError
from tokviz.pipeline.round_trip import Stretch, round_trip
from tokviz.pipeline.words import PreToken, words
from tokviz.text import counted, listed
from tokviz.tokenization import Change, Kind, Token, Tokenization
from tokviz.unicode.characters import code

_BY_PATTERN = "splits by a pattern"
_STEPS = {
    "BertPreTokenizer": "splits at spaces and punctuation",
    "Digits": "sets digits apart",
    "Lowercase": "lowercases",
    "Precompiled": "applies SentencePiece's table",
    "Prepend": "adds a prefix",
    "Punctuation": "sets punctuation apart",
    "Replace": "replaces some text",
    "Split": _BY_PATTERN,
    "Strip": "trims spaces",
    "StripAccents": "strips accents",
    "Whitespace": "splits at spaces and punctuation",
    "WhitespaceSplit": "splits at spaces",
}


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


def tokenizer_stages(
    tokenizer: Tokenizer, text: str, *, special: bool = False, bos_eos: bool = False
) -> list[Stage]:
    result = tokenizer.encode(text, special=special)
    framed = tokenizer.encode(text, special=special, bos_eos=bos_eos)
    return [
        _normalizer(tokenizer, result),
        _pre_tokenizer(tokenizer, words(tokenizer, text, special=special)),
        _model(tokenizer, result),
        _special_tokens(tokenizer, framed, added=framed.count - result.count),
        _ids(tokenizer, framed),
        _back_to_text(tokenizer, text, special),
    ]


def _normalizer(tokenizer: Tokenizer, result: Tokenization) -> Stage:
    changes = list(result.changed)
    if isinstance(tokenizer, SentencePieceTokenizer):  # its normalizer is also what collapses spaces
        spaces = [span for span in result.dropped.tolist() if result.text[slice(*span)].isspace()]
        changes = [change for change in changes if not any(a <= change.start < b for a, b in spaces)]
        changes += [Change(start, end, "") for start, end in spaces]
    items = [Item(new, start, end, was=result.text[start:end]) for start, end, new in sorted(changes)]
    if not (does := normalizing(tokenizer)):
        return Stage("Normalizer", "None: the text goes on as it is.", items)
    outcome = counted(len(items), "change") if items else "No character rewritten"
    return Stage("Normalizer", f"{outcome}. It {listed(does)}.", items)


def _pre_tokenizer(tokenizer: Tokenizer, found: list[PreToken]) -> Stage:
    if not (does := pre_tokenizing(tokenizer)):
        return Stage("Pre-tokenizer", "None: the model gets the text whole.", [])
    parts = sum(not word.before for word in found)
    outcome = "No split" if parts <= 1 else f"{parts:,} parts, which no token may cross"
    outcome += " (shown word by word)" if parts < len(found) else ""
    items = [Item(word.text, word.start, word.end) for word in found]
    return Stage("Pre-tokenizer", f"{outcome}. It {listed(does)}.", items)


def _model(tokenizer: Tokenizer, result: Tokenization) -> Stage:
    summary = f"{tokenizer.algorithm}: {counted(result.count, 'token')}"
    if result.lost_characters:
        summary += f", with {counted(result.lost_characters, 'character')} unknown or dropped"
    return Stage("Model", f"{summary}.", _pieces(tokenizer, result))


def _special_tokens(tokenizer: Tokenizer, framed: Tokenization, added: int) -> Stage:
    specials = [token for token in framed if token.kind is Kind.SPECIAL]
    marks = [tokenizer.piece(token_id) for token_id in (*tokenizer.bos_ids, *tokenizer.eos_ids)]
    if added:
        summary = f"It adds {listed(marks)}."
    else:
        summary = f"None added; for its model it would add {listed(marks)}." if marks else "It adds none."
    if read := len(specials) - added:
        summary += f" {read:,} read from the text."
    return Stage("Special tokens", summary, _pieces(tokenizer, specials))


def _ids(tokenizer: Tokenizer, framed: Tokenization) -> Stage:
    source = f"out of {tokenizer.size:,}" if tokenizer.size else "numbered by first use"
    items = [Item(str(token.id), token.start, token.end, kind=token.kind) for token in framed]
    return Stage("IDs", f"{counted(framed.count, 'ID')}, {source}. The model sees nothing else.", items)


def _back_to_text(tokenizer: Tokenizer, text: str, special: bool) -> Stage:
    try:
        trip = round_trip(tokenizer, text, special=special)
    except InputError as error:
        return Stage("Back to text", str(error), [])
    summary = f"It loses {listed(trip.losses)}." if trip.losses else "Exactly the original."
    return Stage("Back to text", summary, [], trip.stretches)


def _pieces(tokenizer: Tokenizer, tokens: Iterable[Token]) -> list[Item]:
    raw = isinstance(tokenizer, TiktokenTokenizer) or tokenizer.algorithm is Algorithm.BYTES
    return [
        Item(tokenizer.token_bytes(token.id) if raw else token.piece, token.start, token.end, kind=token.kind)
        for token in tokens
    ]


def normalizing(tokenizer: Tokenizer) -> list[str]:
    """Each thing that the normalizer does, as a phrase such as `lowercases`. Empty if there is none."""
    if isinstance(tokenizer, HuggingFaceTokenizer):
        return _of_stage(tokenizer, "normalizer")
    if isinstance(tokenizer, SentencePieceTokenizer):
        spec = tokenizer.proto.normalizer_spec
        table = f"applies SentencePiece's {spec.name} table"
        return _those({table: spec.precompiled_charsmap, "collapses spaces": spec.remove_extra_whitespaces})
    return []


def pre_tokenizing(tokenizer: Tokenizer) -> list[str]:
    if isinstance(tokenizer, HuggingFaceTokenizer):
        return _of_stage(tokenizer, "pre_tokenizer")
    if isinstance(tokenizer, SentencePieceTokenizer):
        spec = tokenizer.proto.normalizer_spec
        return _those({"writes spaces as ▁": spec.escape_whitespaces, "adds one ▁": spec.add_dummy_prefix})
    by_pattern = tokenizer.algorithm in (Algorithm.WORDS, Algorithm.SENTENCES)
    return _those({_BY_PATTERN: by_pattern or isinstance(tokenizer, TiktokenTokenizer)})


def _of_stage(tokenizer: HuggingFaceTokenizer, stage: str) -> list[str]:
    return list(dict.fromkeys(phrase for step in tokenizer.steps(stage) for phrase in _of_step(step)))


def _of_step(step: dict[str, Any]) -> list[str]:
    match step["type"]:
        case "BertNormalizer":
            accents = step["lowercase"] if step["strip_accents"] is None else step["strip_accents"]
            return _those(
                {
                    "lowercases": step["lowercase"],
                    "strips accents": accents,
                    "removes controls": step["clean_text"],
                    "spaces out Chinese": step["handle_chinese_chars"],
                }
            )
        case "ByteLevel":
            spelling = "writes each byte as a letter (Ġ is a space)"
            return _those({_BY_PATTERN: step.get("use_regex"), spelling: True})
        case "Metaspace":
            return _those(
                {"splits at spaces": step["split"], f"marks spaces with {step['replacement']}": True}
            )
        case other:
            return [_STEPS.get(other, f"applies {other}")]


def _those(phrases: dict[str, object]) -> list[str]:
    return [phrase for phrase, applies in phrases.items() if applies]
