"""A GGUF file's vocabulary, put into the engine that tokenizes with it as llama.cpp does.

As there, BPE text is not normalized, so decomposed accents differ from Qwen's `tokenizer.json`, which applies
NFC. A file that names no splitting rule is refused unless its vocabulary is known: llama.cpp would use a
generic rule, which is not the model's.
"""

import mmap
import re
import tomllib
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tokviz.catalog import formats
from tokviz.catalog.gguf_header import MAGIC, Buffer, Header, read_header
from tokviz.engines.base import BYTE_PIECE, ChatTemplate, Tokenizer
from tokviz.errors import Cause, InputError, UnavailableError
from tokviz.paths import asset

if TYPE_CHECKING:
    from tokviz.catalog.backends import Backend

_INSTEAD = "Choose the model's tokenizer.json or its Hub repo instead."


class TokenType(IntEnum):
    """GGUF numbers these as SentencePiece does."""

    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


class Rule(NamedTuple):
    """`assets/gguf.toml` explains the fields."""

    names: list[str]
    split: list[str]
    ignore_merges: bool = False
    add_bos: bool = False
    marks_spaces: bool = False


def is_gguf(path: Path) -> bool:
    try:
        if not path.is_file():  # a pipe would lose the bytes that are looked at
            return False
        with path.open("rb") as file:
            return file.read(len(MAGIC)) == MAGIC
    except OSError:
        return False


def read(name: str, path: Path) -> Tokenizer:
    """The tokenizer of a GGUF file of any size."""
    try:
        with path.open("rb") as file:
            if not path.stat().st_size:  # which cannot be mapped
                return from_buffer(name, b"")
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return from_buffer(name, data)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def from_buffer(name: str, data: Buffer) -> Tokenizer:
    remedy = "Download it again, or choose the model's tokenizer.json."
    with formats.reading(name, "a GGUF file", remedy):
        header = read_header(name, data)
        build = _builder(name, header)
        vocabulary = _Vocabulary(name, header)
        tokenizer = build(vocabulary)
        tokenizer.chat_template = vocabulary.chat_template()
        return tokenizer


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(asset("gguf.toml").read_text(encoding="utf-8"))


@cache
def rules() -> dict[str, Rule]:
    """The known values of `tokenizer.ggml.pre`, each with its patterns written out."""
    patterns = formats.PATTERNS | {"kimi": formats.KIMI_PATTERN} | _table()["patterns"]
    found = (Rule(**rule | {"split": [patterns[key] for key in rule["split"]]}) for rule in _table()["rules"])
    return {name: rule for rule in found for name in rule.names}


def _refusal(message: str) -> UnavailableError:
    return UnavailableError(Cause.NOT_A_TOKENIZER, message)


def _builder(name: str, header: Header) -> "Callable[[_Vocabulary], Tokenizer]":
    model = header.values.get("tokenizer.ggml.model", "none")
    if model in ("none", "no_vocab") or "tokenizer.ggml.tokens" not in header.values:
        raise _refusal(
            f"{name} is a GGUF file with no vocabulary, such as a projector, an adapter or a later part of a "
            "split model. Choose the language model's own file, or its first part."
        )
    # Ollama's Gemma 4 says `llama`, though it has merges.
    if model in ("gpt2", "gemma4") or header.values.get("tokenizer.ggml.pre") == "gemma4":
        return _byte_pairs
    if model in ("llama", "t5"):
        return _sentencepiece
    if model == "bert":
        return _word_pieces
    raise _refusal(f"{name} has a kind of tokenizer that tokviz does not know: {model!r:.60}. {_INSTEAD}")


class _Vocabulary:
    """The header's `tokenizer.ggml` values."""

    def __init__(self, name: str, header: Header) -> None:
        self.name, self.fingerprint, self.values = name, header.fingerprint, header.values
        entries = self.get("tokens")
        if not (isinstance(entries, list) and entries):
            raise ValueError("its vocabulary is not a list of entries")
        self.entries: list[str] = [entry or f"[EMPTY_{at}]" for at, entry in enumerate(entries)]
        self.types = self.column("token_type", TokenType.NORMAL)
        for mark in set(_table()["end_marks"]).intersection(self.entries):
            self.types[self.entries.index(mark)] = TokenType.CONTROL
        for token_id in (self.id_of("bos"), self.id_of("eos"), self.id_of("eot")):
            if token_id is not None and self.types[token_id] == TokenType.NORMAL:
                self.types[token_id] = TokenType.CONTROL

    def get(self, key: str, default: Any = None) -> Any:
        return self.values.get(f"tokenizer.ggml.{key}", default)

    def column(self, key: str, default: float) -> np.ndarray:
        """An array with a number for each entry."""
        count = len(self.entries)
        found = self.get(key, np.full(count, default))
        if not isinstance(found, np.ndarray) or len(found) < count:
            raise ValueError(f"its {key} does not cover its {count:,} entries")
        return found[:count].copy()

    def id_of(self, role: str, default: int | None = None) -> int | None:
        """As in llama.cpp, an ID past the vocabulary counts as not given."""
        given = (self.get(f"{role}_token_id"), default)
        return next((one for one in given if isinstance(one, int) and 0 <= one < len(self.entries)), None)

    def mark(self, role: str, is_added: bool, default: int | None = None) -> tuple[int, ...]:
        token_id = self.id_of(role, default)
        return (token_id,) if token_id is not None and self.get(f"add_{role}_token", is_added) else ()

    def of_type(self, *types: TokenType) -> list[int]:
        return [int(at) for at in np.flatnonzero(np.isin(self.types, types))]

    def strips_after(self, entry: str) -> bool:
        """Phi-3's added tokens swallow the whitespace after them, which only the model's name tells."""
        is_phi_3 = re.search("phi-?3", str(self.values.get("general.name", "")), re.IGNORECASE)
        return bool(is_phi_3) and entry not in ("<unk>", "<s>", "<|endoftext|>")

    def chat_template(self) -> ChatTemplate | None:
        source = self.values.get("tokenizer.chat_template")
        if not (source and isinstance(source, str)):
            return None
        roles = {"bos_token": "bos", "eos_token": "eos", "unk_token": "unknown", "pad_token": "padding"}
        ids = {key: self.id_of(role) for key, role in roles.items()}
        tokens = {key: self.entries[at] for key, at in ids.items() if at is not None}
        return ChatTemplate(source, tokens, str(self.values.get("tokenizer.chat_template.tool_use", "")))


def _rule(vocabulary: _Vocabulary) -> Rule:
    name = "gemma4" if vocabulary.get("model") == "gemma4" else vocabulary.get("pre") or "default"
    if name in rules():
        return rules()[name]
    if name != "default":
        raise _refusal(
            f"{vocabulary.name} splits text by a rule that tokviz does not know: {name!r:.60}. {_INSTEAD}"
        )
    for landmark in _table()["landmarks"]:
        if vocabulary.entries[landmark["id"] : landmark["id"] + 1] == [landmark["entry"]]:
            return rules()[landmark["rule"]]
    raise _refusal(
        f"{vocabulary.name} does not say how it splits text: its rule, tokenizer.ggml.pre, is missing or "
        f"'default', as in old files. {_INSTEAD}"
    )


def _byte_pairs(vocabulary: _Vocabulary) -> Tokenizer:
    from tokviz.catalog import backends

    rule = _rule(vocabulary)
    if not isinstance(lines := vocabulary.get("merges"), list):
        raise ValueError("it has no merges")
    ids, merges = {entry: at for at, entry in enumerate(vocabulary.entries)}, backends.merges_of(lines)
    if rule.marks_spaces:
        prepend = vocabulary.get("metaspace.prepend_scheme", "never")
        unknown = vocabulary.id_of("unknown")
        options = {} if unknown is None else {"unk_token": vocabulary.entries[unknown]}
        backend = backends.marked(ids, merges, prepend, rule.split, **options)
    else:
        backend = backends.byte_level(ids, merges, rule.split, ignore_merges=rule.ignore_merges)
    return _finished(vocabulary, backend, vocabulary.mark("bos", rule.add_bos), vocabulary.mark("eos", False))


def _word_pieces(vocabulary: _Vocabulary) -> Tokenizer:
    from tokviz.catalog import backends

    # GGUF marks the pieces that begin a word, where BERT marks those that do not.
    reserved = set(vocabulary.of_type(TokenType.CONTROL, TokenType.UNKNOWN))
    vocabulary.entries = entries = [
        entry if at in reserved or entry[0] + entry[-1] == "[]" else f"##{entry}".removeprefix("##▁")
        for at, entry in enumerate(vocabulary.entries)
    ]
    lowercase = vocabulary.get("normalizer.lowercase", True)
    backend = backends.word_pieces(
        {entry: at for at, entry in enumerate(entries)},
        entries[vocabulary.id_of("unknown", 100) or 0],
        lowercase=lowercase,
        strip_accents=vocabulary.get("normalizer.strip_accents", lowercase),
    )
    bos = vocabulary.mark("bos", True, vocabulary.id_of("cls", 101))
    return _finished(vocabulary, backend, bos, vocabulary.mark("seperator", True, 102))  # as GGUF spells it


def _finished(
    vocabulary: _Vocabulary, backend: "Backend", bos_ids: tuple[int, ...], eos_ids: tuple[int, ...]
) -> Tokenizer:
    from tokenizers import AddedToken

    from tokviz.catalog import backends

    added = []
    for at in vocabulary.of_type(TokenType.CONTROL, TokenType.UNKNOWN, TokenType.USER_DEFINED):
        special = bool(vocabulary.types[at] != TokenType.USER_DEFINED)
        added.append(AddedToken(vocabulary.entries[at], special=special, normalized=False))
    backend.add_tokens(added)
    backends.frame(backend, bos_ids, eos_ids)
    return formats.engine(vocabulary.name, vocabulary.fingerprint, backend)


def _sentencepiece(vocabulary: _Vocabulary) -> Tokenizer:
    from sentencepiece import sentencepiece_model_pb2

    from tokviz.engines.sentencepiece_engine import Added, SentencePieceTokenizer

    is_unigram = vocabulary.get("model") == "t5"
    proto = sentencepiece_model_pb2.ModelProto()
    trainer, normalizer = proto.trainer_spec, proto.normalizer_spec
    trainer.model_type = trainer.UNIGRAM if is_unigram else trainer.BPE
    normalizer.add_dummy_prefix = vocabulary.get("add_space_prefix", not is_unigram)
    normalizer.remove_extra_whitespaces = is_unigram and vocabulary.get("remove_extra_whitespaces", False)
    if is_unigram and (charsmap := vocabulary.get("precompiled_charsmap")) is not None:
        normalizer.name, normalizer.precompiled_charsmap = "in the file", charsmap.tobytes()
    elif is_unigram and vocabulary.get("normalizer.nfc"):
        raise _refusal(f"{vocabulary.name} applies NFC before Unigram, which tokviz cannot. {_INSTEAD}")
    trainer.byte_fallback = _add_pieces(vocabulary, proto, vocabulary.id_of("unknown", 2 * is_unigram) or 0)

    # The library finds user-defined entries itself, but llama.cpp puts a word marker after each.
    found_first = [TokenType.CONTROL, *[TokenType.USER_DEFINED] * normalizer.add_dummy_prefix]
    added = [
        Added(entry, at, vocabulary.types[at] == TokenType.CONTROL, rstrip=vocabulary.strips_after(entry))
        for at in vocabulary.of_type(*found_first)
        for entry in [vocabulary.entries[at]]
    ]
    data = proto.SerializeToString()
    tokenizer = SentencePieceTokenizer(vocabulary.name, vocabulary.fingerprint, data, added)
    tokenizer.bos_ids = vocabulary.mark("bos", not is_unigram, None if is_unigram else 1)
    tokenizer.eos_ids = vocabulary.mark("eos", is_unigram, 1 if is_unigram else 2)
    return tokenizer


def _add_pieces(vocabulary: _Vocabulary, proto: Any, unknown_id: int) -> bool:
    """The library wants one unknown entry, no entry twice, and all 256 bytes or none. True if it has them."""
    entries, types = vocabulary.entries, vocabulary.types
    types[np.isin(types, (0, TokenType.UNKNOWN, TokenType.BYTE))] = TokenType.UNUSED
    types[unknown_id] = TokenType.UNKNOWN
    in_bytes = {
        entry: at for at, entry in enumerate(entries) if len(entry) == 6 and BYTE_PIECE.fullmatch(entry)
    }
    if has_bytes := len(in_bytes) == 256:
        types[list(in_bytes.values())] = TokenType.BYTE
    pieces = list(entries)
    for at in vocabulary.of_type(TokenType.USER_DEFINED):  # GGUF spells these with real spaces
        pieces[at] = pieces[at].replace(" ", "▁")
    owners = {piece: at for at, piece in enumerate(pieces)}
    rows = zip(pieces, vocabulary.column("scores", 0).tolist(), types.tolist(), strict=True)
    for at, (piece, score, kind) in enumerate(rows):
        if owners[piece] == at and "\0" not in piece:
            proto.pieces.add(piece=piece, score=score, type=kind)
        else:
            proto.pieces.add(piece=f"[UNUSED_{at}]", type=TokenType.UNUSED)
    return has_bytes
