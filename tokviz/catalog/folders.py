"""A model's folder, repo or uploaded files: which of them hold its tokenizer, and how they are read."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from tokviz.catalog import formats, gguf
from tokviz.catalog.formats import Format
from tokviz.catalog.gguf_header import MAGIC
from tokviz.catalog.tokenizer_config import (
    ADDED_TOKENS,
    CONFIG,
    MODEL_CONFIG,
    SPECIAL_TOKENS,
    TEMPLATE,
    Config,
)
from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.limits import check_file
from tokviz.paths import read_file

# The most exact first. The tokenizer.json beside Mistral's own file splits some scripts by another pattern.
FILE_NAMES = (
    *("tekken.json", "tokenizer.json", "tiktoken.model"),
    *("tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "sentencepiece.model", "spm.model"),
    *("vocab.json", "vocab.txt"),
)

_SETTINGS = (CONFIG, ADDED_TOKENS, SPECIAL_TOKENS, TEMPLATE)
_PAIRS = {"vocab.json": "merges.txt", "encoder.json": "vocab.bpe"}
_OTHER_VOCABULARY = re.compile(r".*(\.tiktoken|\.model|\.model\.v\d+|vocab\.json|encoder\.json)")
_NOT_THE_MODEL = re.compile(r".*(mmproj|-(?!00001)\d{5}-of-\d{5}).*", re.IGNORECASE)


def files_to_read(names: Iterable[str], subfolder: str = "") -> tuple[str, ...]:
    """Of all the files in a repo, the vocabulary and then its companions. Empty if there is no tokenizer.

    A folder with no vocabulary stands for its `tokenizer` folder, or for its only folder that has one.

    >>> files_to_read(["README.md", "tokenizer/vocab.json", "tokenizer/merges.txt", "tokenizer_2/vocab.txt"])
    ('tokenizer/vocab.json', 'tokenizer/merges.txt')
    """
    present, top = set(names), PurePosixPath(subfolder.strip("/"))
    found = _vocabularies(present)
    inner = [file for folder, file in found.items() if folder.parent == top]
    file = found.get(top) or found.get(top / "tokenizer") or (inner[0] if len(inner) == 1 else None)
    return (file, *(one for one in companions(file) if one in present)) if file else ()


def companions(file: str) -> tuple[str, ...]:
    """The paths that may matter beside a vocabulary's file."""
    path = PurePosixPath(file)
    # Where tokenizer_config.json names no class, the model's type tells it. These two files need none.
    model = () if path.name in ("tokenizer.json", "tekken.json") else (MODEL_CONFIG,)
    merges = filter(None, [_merges_name(path.name)])
    return tuple(str(path.with_name(name)) for name in (*merges, *_SETTINGS, *model))


def read(name: str, file: Path, pattern: str | None = None) -> Tokenizer:
    """A vocabulary's file, with whatever companions lie beside it."""
    if gguf.is_gguf(file):
        return gguf.read(name, file)
    beside = (file.with_name(one) for one in companions(file.name))
    files = {path.name: read_file(path) for path in beside if os.path.isfile(path)}  # noqa: PTH113 - may raise
    return _tokenizer(name, file.name, read_file(file), files, pattern)


def read_path(name: str, path: Path, pattern: str | None = None) -> Tokenizer:
    """Whatever a user names: a folder, a GGUF file, one of `vocab.json` and `merges.txt`, or a lone file."""
    if os.path.isdir(path):  # noqa: PTH112 - Path's may raise
        return read(name, _in_folder(path), pattern)
    if gguf.is_gguf(path):
        return gguf.read(name, path)
    for vocabulary, merges in _PAIRS.items():
        if path.name.endswith(merges) and os.path.isfile(path):  # noqa: PTH113
            path = path.with_name(path.name.removesuffix(merges) + vocabulary)
            if not path.is_file():
                raise InputError(f"{name} holds only merges. Put its {path.name} beside it.")
    if (partner := _merges_name(path.name)) and os.path.isfile(path.with_name(partner)):  # noqa: PTH113
        return read(name, path, pattern)
    if path.suffix.lower() == ".gguf":  # for the error that says what is wrong with it, whatever its size
        return gguf.read(name, path)
    return formats.from_bytes(name, read_file(path), pattern)


def from_files(name: str, files: Mapping[str, bytes], pattern: str | None = None) -> Tokenizer:
    """Several files of one model, such as uploads, by their names."""
    others = [file for file in files if PurePosixPath(file).name not in (*_SETTINGS, MODEL_CONFIG)]
    if chosen := files_to_read(files):
        file = chosen[0]
    elif len(others) == 1:  # under a name of its own, so its content decides
        file = others[0]
    else:
        raise InputError(
            f"It is not clear which file of {name} is the vocabulary. Choose one model's files: "
            "a tokenizer.json, a .model, a vocab.txt, or a vocab.json with its merges.txt, and any settings."
        )
    if files[file].startswith(MAGIC):
        return gguf.from_buffer(name, files[file])
    beside = {PurePosixPath(one).name: files[one] for one in companions(file) if one in files}
    for one, data in {file: files[file], **beside}.items():
        check_file(one, len(data))
    return _tokenizer(name, PurePosixPath(file).name, files[file], beside, pattern)


def _tokenizer(
    name: str, file: str, data: bytes, beside: Mapping[str, bytes], pattern: str | None
) -> Tokenizer:
    if not beside:
        return formats.from_bytes(name, data, pattern)
    from tokviz.catalog import tokenizer_classes as classes

    config = Config(name, beside)
    digest, body = formats.fingerprint(data), data.removeprefix(formats.BOM)
    with formats.reading(name):
        if (merges := beside.get(_merges_name(file))) is not None:
            tokenizer = classes.from_merges(name, formats.fingerprint(data + merges), body, merges, config)
        else:
            match formats.format_of(data):
                case Format.TEKKEN:  # it lists its own special tokens
                    tokenizer = formats.from_bytes(name, data)
                case Format.JSON:
                    tokenizer = classes.from_json(name, digest, body, config)
                case Format.RANKS:
                    tokenizer = classes.from_ranks(name, digest, body, config, pattern)
                case Format.WORD_LIST:
                    tokenizer = classes.from_words(name, digest, body, config)
                case Format.SENTENCEPIECE:
                    tokenizer = classes.from_sentencepiece(name, digest, data, config)
    tokenizer.chat_template = config.chat_template()
    return tokenizer


def _merges_name(file: str) -> str:
    """
    >>> _merges_name("gpt2-vocab.json"), _merges_name("vocab.txt")
    ('gpt2-merges.txt', '')
    """
    return next((file.removesuffix(own) + other for own, other in _PAIRS.items() if file.endswith(own)), "")


def _vocabularies(paths: set[str]) -> dict[PurePosixPath, str]:
    """For each folder that has a vocabulary: the best known by name, or else the only one."""
    candidates: dict[PurePosixPath, dict[str, str]] = {}
    for file in paths:
        path = PurePosixPath(file)
        if path.name in FILE_NAMES or (_OTHER_VOCABULARY.fullmatch(path.name) and path.name[0] != "."):
            merges = _merges_name(path.name)
            if not merges or str(path.with_name(merges)) in paths:
                candidates.setdefault(path.parent, {})[path.name] = file
    found = {}
    for folder, files in candidates.items():
        known = [files[name] for name in FILE_NAMES if name in files]
        if known or len(files) == 1:
            found[folder] = (known or list(files.values()))[0]
    return found


def _in_folder(folder: Path) -> Path:
    try:
        names = os.listdir(folder)  # noqa: PTH208 - only the names are wanted
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}. Check the path.") from error
    if chosen := files_to_read(name for name in names if os.path.isfile(folder / name)):  # noqa: PTH113
        return folder / chosen[0]
    choices = [
        name for name in names if name.lower().endswith(".gguf") and not _NOT_THE_MODEL.fullmatch(name)
    ]
    if len(choices) == 1:
        return folder / choices[0]
    if not choices:
        inner = {path.relative_to(folder).as_posix() for path in folder.glob("[!.]*/*")}
        if chosen := files_to_read(inner):
            return folder / chosen[0]
        choices = list(map(str, _vocabularies(inner)))
    if choices:
        shown = ", ".join(sorted(choices)[:5]) + ", …" * (len(choices) > 5)
        raise InputError(f"{folder} holds several models ({shown}). Name one of them.")
    raise InputError(
        f"{folder} holds no tokenizer file (tokenizer.json, tekken.json, a .model, vocab.txt, "
        "vocab.json with merges.txt, or a .gguf). Name the file itself."
    )
