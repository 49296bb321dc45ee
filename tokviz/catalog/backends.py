"""Pipelines for the `tokenizers` library, for the files that hold only a vocabulary."""

from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any, TypeAlias

import tokenizers
from tokenizers import Regex, decoders, models, normalizers, pre_tokenizers, processors

Backend: TypeAlias = tokenizers.Tokenizer
Merges = list[tuple[str, ...]]

MARKER = "▁"


def merges_of(lines: Iterable[str]) -> Merges:
    """
    >>> merges_of(["Ġ t", "h e"])
    [('Ġ', 't'), ('h', 'e')]
    """
    merges = [tuple(line.split(" ")) for line in lines]
    if set(map(len, merges)) - {2}:
        odd = next(merge for merge in merges if len(merge) != 2)
        raise ValueError(f"the merge {' '.join(odd)[:40]!r} is not a pair")
    return merges


def splits_of(pieces: Iterable[str], known: Container[str]) -> Merges:
    """Every way to make each piece of two that are known: the merges of a library that lists none.

    >>> splits_of(["abc"], {"a", "ab", "bc"})
    [('a', 'bc')]
    """
    return [
        (piece[:at], piece[at:])
        for piece in pieces
        for at in range(1, len(piece))
        if piece[:at] in known and piece[at:] in known
    ]


def byte_level(
    vocabulary: dict[str, int],
    merges: Merges,
    patterns: Sequence[str] = (),
    *,
    add_prefix_space: bool = False,
    **options: Any,
) -> Backend:
    """BPE over bytes. Text is split by each pattern in turn, or by GPT-2's if there is none."""
    backend = Backend(models.BPE(vocabulary, merges, **options))
    to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=add_prefix_space, use_regex=not patterns)
    backend.pre_tokenizer = pre_tokenizers.Sequence([*_splits(patterns), to_bytes])
    backend.decoder = decoders.ByteLevel()
    return backend


def marked(
    vocabulary: dict[str, int], merges: Merges, prepend: str, patterns: Sequence[str] = (), **options: Any
) -> Backend:
    """BPE over characters, with `▁` for a space and bytes for what it lacks. `prepend` is Metaspace's."""
    backend = Backend(models.BPE(vocabulary, merges, byte_fallback=True, fuse_unk=True, **options))
    marks = pre_tokenizers.Metaspace(MARKER, prepend_scheme=prepend, split=False)
    backend.pre_tokenizer = pre_tokenizers.Sequence([marks, *_splits(patterns)])
    backend.decoder = marked_decoder(has_prefix=prepend != "never")
    return backend


def marked_decoder(*, has_prefix: bool) -> decoders.Decoder:
    steps = [decoders.Replace(MARKER, " "), decoders.ByteFallback(), decoders.Fuse()]
    return decoders.Sequence([*steps, decoders.Strip(" ", 1)] if has_prefix else steps)


def word_pieces(vocabulary: dict[str, int], unknown: str, **normalizer: Any) -> Backend:
    if unknown not in vocabulary:
        raise ValueError(f"it lacks its unknown token, {unknown}")
    backend = Backend(models.WordPiece(vocabulary, unk_token=unknown))
    backend.normalizer = normalizers.BertNormalizer(**normalizer)
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
    return backend


def frame(
    backend: Backend,
    bos_ids: Sequence[int],
    eos_ids: Sequence[int],
    piece: Callable[[int], str] | None = None,
) -> None:
    """Set the IDs that go before and after a text. `piece` spells them, if the backend cannot yet."""
    marks = [
        {"id": key, "ids": list(ids), "tokens": list(map(piece or backend.id_to_token, ids))}
        for key, ids in (("bos", bos_ids), ("eos", eos_ids))
    ]
    backend.post_processor = processors.TemplateProcessing(single="bos $A eos", special_tokens=marks)


def _splits(patterns: Sequence[str]) -> list[pre_tokenizers.Split]:
    return [pre_tokenizers.Split(Regex(pattern), "isolated") for pattern in patterns]
