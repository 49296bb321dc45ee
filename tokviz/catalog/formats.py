"""From the bytes of a tokenizer's file to a loaded tokenizer. A library is imported only when needed."""

import base64
import hashlib
import importlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tokviz.catalog.entries import Entry
from tokviz.catalog.gguf_header import MAGIC
from tokviz.engines import Tokenizer
from tokviz.errors import Cause, InputError, TokvizError, UnavailableError
from tokviz.limits import check_file

if TYPE_CHECKING:
    from tiktoken import Encoding

    from tokviz.catalog.backends import Backend
    from tokviz.engines.sentencepiece_engine import Added

# The publishers' patterns that split text before merging, which a `.tiktoken` file does not hold.
PATTERNS = {
    "gpt2": r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s",
    "cl100k": (
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
        r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
    ),
    "llama3": (
        r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
        r"|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
    "o200k": (
        r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
        r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
}
_TEKKEN_PATTERN = PATTERNS["o200k"].replace("(?i:'s|'t|'re|'ve|'m|'ll|'d)?", "").replace("{1,3}", "")
# Kimi's is in its tokenizer class, which its config names, so nobody has to choose it.
KIMI_PATTERN = (
    r"[\p{Han}]+"
    r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]*[\p{Ll}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]+"
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]+[\p{Ll}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]*"
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# Early Tekken files leave their special tokens to Mistral's code, which is slow to import.
_TEKKEN_SPECIALS = (
    *("<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]"),
    *("[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]", "[IMG_END]"),
    *("[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]", "[TOOL_CONTENT]"),
)
_MAX_ID = 5_000_000
_RANK_LINE = re.compile(rb"\s*[A-Za-z0-9+/]+=* \d+\s")
_BERT_UNKNOWN = re.compile(rb"^\[UNK\]\s*$", re.MULTILINE)
_UNKNOWN_FORMAT = "it is cut short, or in none of the known formats"
_CHOOSE = "Choose a tokenizer.json, a SentencePiece .model, a BERT vocab.txt, a .tiktoken or a GGUF file."

BOM = b"\xef\xbb\xbf"
T5_SENTINELS = 100


class Format(Enum):
    JSON = auto()
    TEKKEN = auto()
    RANKS = auto()
    WORD_LIST = auto()
    SENTENCEPIECE = auto()


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def computed(entry: Entry) -> Tokenizer:
    """For an entry that has no file."""
    from tokviz.engines import baselines, claude, patches, rule_based

    match entry.format:
        case "ctok":
            return claude.ClaudeTokenizer(entry.name, entry.encoding)
        case "treebank":
            return rule_based.TreebankTokenizer(entry.name)
        case "opennmt":
            return rule_based.OpenNmtTokenizer(entry.name, entry.encoding)
        case "patches":
            return patches.PatchTokenizer(entry.name)
    return baselines.baseline(entry.name)


def from_entry(entry: Entry, path: Path, data: bytes) -> Tokenizer:
    if entry.format == "file":
        return from_bytes(entry.name, data, entry.pattern or None)
    if entry.format == "t5":
        with reading(entry.name):
            return _sentencepiece(entry.name, data, sentinels(len(proto_of(data).pieces), T5_SENTINELS))
    from tokviz.engines.tiktoken_engine import split_like_meta

    if entry.format == "openai":
        import tiktoken

        tokenizer = _on_tiktoken(entry.name, fingerprint(data), tiktoken.get_encoding(entry.encoding))
        tokenizer.decode_only = {token_id: marker for marker, token_id in entry.decode_only}
        return tokenizer
    meta = importlib.import_module(f"{entry.package}.{path.parent.name}.tokenizer").Tokenizer(path)
    edges = {"bos_ids": (meta.bos_id,), "eos_ids": (meta.eos_id,)}
    return _on_tiktoken(entry.name, fingerprint(data), meta.model, split=split_like_meta, **edges)


def from_bytes(name: str, data: bytes, pattern: str | None = None) -> Tokenizer:
    """Read a `tokenizer.json`, `tekken.json`, SentencePiece `.model`, `vocab.txt`, `.tiktoken` or GGUF file.

    The content decides, since Meta and Google both call their files `tokenizer.model`.
    """
    if data.startswith(MAGIC):
        from tokviz.catalog import gguf

        return gguf.from_buffer(name, data)
    check_file(name, len(data))
    digest, body = fingerprint(data), data.removeprefix(BOM)
    with reading(name):
        match format_of(data):
            case Format.TEKKEN:
                return _tekken(name, digest, body)
            case Format.JSON:
                return engine(name, digest, json_backend(body))
            case Format.RANKS:
                return byte_pairs(name, digest, chosen_pattern(name, pattern), ranks_of(body), {})
            case Format.WORD_LIST:
                return _word_list(name, digest, body)
        return _sentencepiece(name, data)


def format_of(data: bytes) -> Format:
    body = data.removeprefix(BOM)
    if not body.strip():
        raise ValueError("it is empty")
    if body.startswith(b"version https://git-lfs"):
        raise ValueError("it is only Git LFS's pointer to the file, which `git lfs pull` would get")
    if re.match(rb'\s*\{\s*["}]', body):
        is_tekken = b'"default_vocab_size"' in body and b'"token_bytes"' in body
        return Format.TEKKEN if is_tekken else Format.JSON
    if _RANK_LINE.match(body):
        return Format.RANKS
    return Format.WORD_LIST if _BERT_UNKNOWN.search(body) and b"\0" not in body else Format.SENTENCEPIECE


@contextmanager
def reading(name: str, kind: str = "a tokenizer", remedy: str = _CHOOSE) -> Iterator[None]:
    """Turn whatever goes wrong with a file into an error that names it."""
    try:
        yield
    except (TokvizError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # the libraries raise bare Exception, and their panics are not even that
        reason = str(error).partition("\n")[0][:160].rstrip(". ") or type(error).__name__
        raise UnavailableError(
            Cause.NOT_A_TOKENIZER, f"{name} is not {kind} that can be read: {reason}. {remedy}"
        ) from error


def _sentencepiece(name: str, data: bytes, added: "Sequence[Added]" = ()) -> Tokenizer:
    from tokviz.engines.sentencepiece_engine import SentencePieceTokenizer

    try:
        return SentencePieceTokenizer(name, fingerprint(data), data, added)
    except RuntimeError as error:
        raise ValueError(_UNKNOWN_FORMAT) from error


def sentinels(first_id: int, count: int) -> "list[Added]":
    """T5's code appends these to its file's entries, counting down to `<extra_id_0>`."""
    from tokviz.engines.sentencepiece_engine import Added

    return [Added(f"<extra_id_{count - 1 - n}>", first_id + n, special=True) for n in range(count)]


def proto_of(data: bytes) -> Any:
    """A SentencePiece file's contents."""
    from google.protobuf.message import DecodeError
    from sentencepiece import sentencepiece_model_pb2

    try:
        proto = sentencepiece_model_pb2.ModelProto.FromString(data)
    except DecodeError as error:
        raise ValueError(_UNKNOWN_FORMAT) from error
    if not (proto.pieces and proto.HasField("normalizer_spec")):  # which comes last in the file
        raise ValueError(_UNKNOWN_FORMAT)
    return proto


def json_backend(body: bytes) -> "Backend":
    import tokenizers

    if not re.search(rb'"model"\s*:\s*\{', body):
        raise ValueError(
            "it has no model, so it may be a tokenizer_config.json, or a vocab.json without its merges.txt"
        )
    return tokenizers.Tokenizer.from_buffer(body)


def engine(name: str, digest: str, backend: "Backend") -> Tokenizer:
    from tokviz.engines.tokenizers_engine import HuggingFaceTokenizer

    tokenizer = HuggingFaceTokenizer(name, digest, backend)
    check_id(tokenizer.size - 1)
    return tokenizer


def words_of(body: bytes) -> dict[str, int]:
    return {line.decode().rstrip(): index for index, line in enumerate(body.splitlines())}


def is_cased(vocabulary: Iterable[str]) -> bool:
    """A `vocab.txt` does not say whether its model lowercases; a cased one has capitals beyond [CLS]."""
    return any(re.search("[A-Z]", piece) for piece in vocabulary if not re.fullmatch(r"\[.+]|<.+>", piece))


def _word_list(name: str, digest: str, body: bytes) -> Tokenizer:
    from tokenizers import Tokenizer as Backend
    from tokenizers.implementations import BertWordPieceTokenizer

    vocabulary = words_of(body)
    bert = BertWordPieceTokenizer(vocabulary, lowercase=not is_cased(vocabulary))
    return engine(name, digest, Backend.from_str(bert.to_str()))


def chosen_pattern(name: str, pattern: str | None) -> str:
    if pattern not in PATTERNS:
        raise InputError(
            f"{name} is a tiktoken file, which does not say how text is split before merging. "
            f"Choose its pattern: {', '.join(PATTERNS)}."
        ).see("--pattern")
    return PATTERNS[pattern]


def ranks_of(body: bytes) -> dict[bytes, int]:
    """An entry may be empty, and is then written as padding alone or not at all.

    >>> ranks_of(b"IQ== 0\\n= 1\\n")
    {b'!': 0, b'': 1}
    """
    ranks = {}
    for number, line in enumerate(body.splitlines(), 1):
        match line.split():
            case [token, rank] if token.strip(b"="):
                ranks[base64.b64decode(token, validate=True)] = int(rank)
            case [_, rank]:
                ranks[b""] = int(rank)
            case [rank] if line[:1].isspace():
                ranks[b""] = int(rank)
            case [_, *_]:
                raise ValueError(f"line {number:,} is not an entry and its rank")
    return ranks


def _tekken(name: str, digest: str, body: bytes) -> Tokenizer:
    file = json.loads(body)
    config = file["config"]
    reserved = config["default_num_special_tokens"]
    check_id(reserved)
    named = [token["token_str"] for token in file.get("special_tokens") or []] or _TEKKEN_SPECIALS
    specials = {named[i] if i < len(named) else f"<SPECIAL_{i}>": i for i in range(reserved)}
    vocabulary = file["vocab"][: config["default_vocab_size"] - reserved]
    ranks = {base64.b64decode(token["token_bytes"]): token["rank"] + reserved for token in vocabulary}
    edges = {"bos_ids": (specials["<s>"],), "eos_ids": (specials["</s>"],)}
    return byte_pairs(name, digest, config["pattern"], ranks, specials, **edges)


def byte_pairs(
    name: str, digest: str, pattern: str, ranks: dict[bytes, int], specials: dict[str, int], **edges: Any
) -> Tokenizer:
    import tiktoken

    if any(bytes([byte]) not in ranks for byte in range(256)):
        raise ValueError("it lacks some of the 256 single bytes, so it may be cut short")
    if len(set(ranks.values())) < len(ranks):
        raise ValueError("two of its entries have the same rank")
    check_id(max([*ranks.values(), *specials.values()]))
    encoding = tiktoken.Encoding(name, pat_str=pattern, mergeable_ranks=ranks, special_tokens=specials)
    return _on_tiktoken(name, digest, encoding, **edges)


def _on_tiktoken(name: str, digest: str, encoding: "Encoding", **options: Any) -> Tokenizer:
    """In each of these patterns, a space after a letter can only start a match."""
    from tokviz.engines.tiktoken_engine import TiktokenTokenizer

    is_known = encoding._pat_str in (*PATTERNS.values(), _TEKKEN_PATTERN)
    return TiktokenTokenizer(name, digest, encoding, words_stand_alone=is_known, **options)


def check_id(token_id: int) -> None:
    """The engines keep tables with a row for every ID."""
    if token_id > _MAX_ID:
        raise ValueError(f"its IDs pass the limit of {_MAX_ID:,}")
