"""Any BPE tokenizer as a standard `tokenizer.json`, with the same IDs, whichever library it was read by.

One difference remains: Mistral's `[REFERENCE_DOC_n]` symbols are tokenized apart from the text around them.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from tokenizers import Regex, models, normalizers

from tokviz.catalog import backends
from tokviz.catalog.backends import MARKER, Backend, Merges
from tokviz.engines import Algorithm, Tokenizer
from tokviz.engines.sentencepiece_engine import SentencePieceTokenizer
from tokviz.engines.tiktoken_engine import TiktokenTokenizer
from tokviz.engines.tokenizers_engine import BYTE_OF, HuggingFaceTokenizer

File = dict[str, Any]

_LETTER_OF = {byte: letter for letter, byte in BYTE_OF.items()}


class BpeFile(NamedTuple):
    """How the file spells its entries, which is known at once, and the file, which takes a second or two."""

    piece: Callable[[int], str]
    has: Callable[[str], bool]
    contents: Callable[[], File]
    """Its model's vocabulary has every ID below the tokenizer's `size`, so that a new entry comes last."""
    byte_level: bool = False
    byte_fallback: bool = False
    continuation: str = ""


def bpe_file(tokenizer: Tokenizer) -> BpeFile | None:
    """None for a tokenizer that has no merges."""
    if tokenizer.algorithm != Algorithm.BPE:
        return None
    match tokenizer:
        case TiktokenTokenizer():
            return BpeFile(
                lambda token_id: _in_letters(tokenizer.token_bytes(token_id)),
                lambda piece: (
                    piece in tokenizer.special_tokens
                    or bytes(map(BYTE_OF.__getitem__, piece)) in tokenizer.ranks
                ),
                lambda: _of_tiktoken(tokenizer),
                byte_level=True,
            )
        case SentencePieceTokenizer():
            added = {token.content for token in tokenizer.added_tokens}
            return BpeFile(
                tokenizer.piece,
                lambda piece: (
                    piece in added or tokenizer.piece(tokenizer.processor.piece_to_id(piece)) == piece
                ),
                lambda: _of_sentencepiece(tokenizer),
                byte_fallback=tokenizer.proto.trainer_spec.byte_fallback,
            )
        case HuggingFaceTokenizer():
            return BpeFile(
                tokenizer.piece,
                lambda piece: tokenizer.backend.token_to_id(piece) is not None,
                lambda: _without_gaps(json.loads(tokenizer.backend.to_str()), tokenizer),
                tokenizer.byte_level,
                tokenizer.backend.model.byte_fallback and not (tokenizer.continuation or tokenizer.word_end),
                tokenizer.continuation,
            )
    return None


def _in_letters(data: bytes) -> str:
    return data.decode("latin-1").translate(_LETTER_OF)


def _of_tiktoken(tokenizer: TiktokenTokenizer) -> File:
    # In Oniguruma, `{1,3}+` repeats the group, and `$` is the end of any line.
    pattern = tokenizer.pattern.replace("{1,3}+", "{1,3}").replace("+$", r"+\z")
    vocabulary = {_in_letters(data): rank for data, rank in tokenizer.ranks.items()}
    merges = _merges({piece: -rank for piece, rank in vocabulary.items()})
    # gpt-oss spells one ID in two ways, and the file can hold only the first.
    specials = {token_id: content for content, token_id in reversed([*tokenizer.special_tokens.items()])}
    added = [_added(content, token_id, special=True) for token_id, content in specials.items()]
    return _filled(
        backends.byte_level({}, [], [pattern], ignore_merges=True), tokenizer, vocabulary, merges, added
    )


def _of_sentencepiece(tokenizer: SentencePieceTokenizer) -> File:
    spec, entries = tokenizer.proto.normalizer_spec, tokenizer.proto.pieces
    unknown = tokenizer.processor.unk_id()
    fallback = tokenizer.proto.trainer_spec.byte_fallback
    backend = Backend(models.BPE(unk_token=tokenizer.piece(unknown), fuse_unk=True, byte_fallback=fallback))
    backend.normalizer = normalizers.Sequence(
        ([normalizers.Precompiled(spec.precompiled_charsmap)] if spec.precompiled_charsmap else [])
        + [normalizers.Replace(Regex(r"\A +| +\z| (?= )"), "")] * spec.remove_extra_whitespaces
        + [normalizers.Prepend(MARKER)] * spec.add_dummy_prefix
        + [normalizers.Replace(" ", MARKER)]
    )
    backend.decoder = backends.marked_decoder(has_prefix=spec.add_dummy_prefix)

    added = {  # the model's own symbols are found after normalizing, which only a prefix would spoil
        token_id: _added(entry.piece, token_id, normalized=not spec.add_dummy_prefix)
        for token_id, entry in enumerate(entries)
        if entry.type == entry.USER_DEFINED
    }
    added[unknown] = _added(tokenizer.piece(unknown), unknown, special=True)
    added |= {token.id: _added(**token._asdict()) for token in tokenizer.added_tokens}
    vocabulary = {tokenizer.piece(token_id): token_id for token_id in range(len(entries))}
    merges = _merges({entry.piece: entry.score for entry in entries if entry.type == entry.NORMAL})
    return _filled(backend, tokenizer, vocabulary, merges, added.values())


def _merges(scores: Mapping[str, float]) -> Merges:
    """These libraries join any two entries that spell a third, the highest score first and then the leftmost.

    >>> _merges({"a": 0, "aa": -1, "aaa": -1})
    [('aa', 'a'), ('a', 'aa'), ('a', 'a')]
    """

    def precedence(pair: tuple[str, ...]) -> tuple[object, ...]:
        return scores["".join(pair)], *map(len, pair), pair

    return sorted(backends.splits_of(scores, scores), key=precedence, reverse=True)


def _added(content: str, id: int, **flags: bool) -> dict[str, Any]:
    unset = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized", "special"), False)
    return {"id": id, "content": content, **unset, **flags}


def _filled(
    backend: Backend,
    tokenizer: Tokenizer,
    vocabulary: dict[str, int],
    merges: Merges,
    added: Iterable[dict[str, Any]],
) -> File:
    """The empty backend's file, with a vocabulary that is written straight into it."""
    if tokenizer.bos_ids:  # an end token after every prompt would spoil generation
        backends.frame(backend, tokenizer.bos_ids, (), tokenizer.piece)
    file: File = json.loads(backend.to_str())
    file["model"] |= {"vocab": vocabulary, "merges": merges}
    file["added_tokens"] = sorted(added, key=lambda token: token["id"])
    return _without_gaps(file, tokenizer)


def _without_gaps(file: File, tokenizer: Tokenizer) -> File:
    """`tokenizers` numbers added tokens from the end of the vocabulary, unless they are in it.

    And a model is resized to the number of entries, which gaps would leave too low.
    """
    vocabulary = file["model"]["vocab"]
    vocabulary |= {token["content"]: token["id"] for token in file["added_tokens"]}
    for token_id in sorted(set(range(tokenizer.size)).difference(vocabulary.values())):
        vocabulary[tokenizer.decode_only.get(token_id, f"<|unused_{token_id}|>")] = token_id
    return file
