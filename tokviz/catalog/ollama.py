"""The models that Ollama has on this computer, read from its files. Its server is never asked.

manifests/HOST/NAMESPACE/MODEL/TAG    JSON whose layers name blobs by their digests
blobs/sha256-DIGEST                   the model's layer is a GGUF file
"""

import copy
import difflib
import json
import os
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from tokviz.catalog import folders, gguf
from tokviz.engines import Tokenizer
from tokviz.errors import Cause, InputError, UnavailableError
from tokviz.limits import MAX_TOKENIZERS
from tokviz.paths import read_file

PREFIX = "ollama:"
SERVICE_FOLDER = Path("/usr/share/ollama/.ollama/models")
"""Where Ollama keeps its models when it is installed as a service on Linux."""

_TREES = ("manifests-v2", "manifests")  # newer releases write the first, and fall back on the second
_MODEL_LAYER = "application/vnd.ollama.image.model"
_DIGEST = re.compile(r"sha256[:-]([0-9a-fA-F]{64})")
_BAD_MANIFEST = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)

_lock = threading.Lock()

Files = tuple[tuple[str, Path], ...]
"""A tokenizer's blobs, each with its file's name, which is empty for a GGUF file."""


def names_model(name: str) -> bool:
    """Whether a name is meant for Ollama, whether or not that model is installed."""
    return name.strip().lower().startswith(PREFIX)


def installed() -> list[str]:
    """The names of the models whose tokenizers are on disk, such as `ollama:llama3.1:8b`."""
    names = []
    for name, (store, manifest) in _manifests().items():
        with suppress(*_BAD_MANIFEST):
            if _files(store, json.loads(manifest.read_bytes())):
                names.append(PREFIX + name)
    return sorted(names, key=str.lower)


def load(name: str) -> Tokenizer:
    """The tokenizer of `ollama:NAME[:TAG]`. It is read again only if the tag moves to other files."""
    name = name.strip()
    model, (store, manifest) = _find(name)
    again = f"Run `ollama pull {model}`."
    try:
        content = json.loads(read_file(manifest))
        files = _files(store, content)
    except _BAD_MANIFEST as error:
        raise UnavailableError(Cause.DAMAGED, f"Ollama's manifest of {model} is damaged. {again}") from error
    if not files and (content.get("layers") or content.get("manifests")):
        raise UnavailableError(Cause.DAMAGED, f"Ollama's file of {model} is missing from {store}. {again}")
    if not files:
        raise UnavailableError(
            Cause.NOT_A_TOKENIZER,
            f"{name} runs in Ollama's cloud, so its tokenizer is not on this computer. "
            "Give the model's own name or its Hub repo instead.",
        )
    with _lock:  # so that two pages that ask at once read it once
        return _named(name, files)


@lru_cache(MAX_TOKENIZERS)
def _named(name: str, files: Files) -> Tokenizer:
    """Tags that share their blobs share one vocabulary in memory."""
    try:
        tokenizer = copy.copy(_read(files))
    except UnavailableError as error:
        raise UnavailableError(error.cause, str(error).replace(PREFIX, name, 1)) from error
    tokenizer.name = name
    return tokenizer


@lru_cache(MAX_TOKENIZERS)
def _read(files: Files) -> Tokenizer:
    if not files[0][0]:
        return gguf.read(PREFIX, files[0][1])
    return folders.from_files(PREFIX, {file: read_file(blob) for file, blob in files})


def _stores() -> list[Path]:
    if chosen := os.environ.get("OLLAMA_MODELS", "").strip().strip("\"'"):
        return [Path(os.path.expanduser(chosen))]  # noqa: PTH111 - Path's raises where there is no home
    return [Path(os.path.expanduser("~/.ollama/models")), SERVICE_FOLDER]  # noqa: PTH111


def _manifests() -> dict[str, tuple[Path, Path]]:
    """Each model's name as `ollama list` gives it, with its store and its manifest."""
    found: dict[str, tuple[Path, Path]] = {}
    for store in _stores():
        for tree in _TREES:
            with suppress(OSError, ValueError):
                for manifest in sorted((store / tree).glob("*/*/*/[!.]*")):
                    found.setdefault(_shortest(*manifest.parts[-4:]), (store, manifest))
    return found


def _shortest(*parts: str) -> str:
    """Ollama leaves out its own host, which has had two names, and then its own namespace.

    >>> _shortest("library", "phi4", "14b"), _shortest("example.org", "library", "phi4", "14b")
    ('phi4:14b', 'example.org/library/phi4:14b')
    """
    *path, tag = parts
    if len(path) == 3 and path[0].lower().split(".")[-2:-1] == ["ollama"]:
        del path[0]
    if len(path) == 2 and path[0].lower() == "library":
        del path[0]
    return f"{'/'.join(path)}:{tag}"


def _find(name: str) -> tuple[str, tuple[Path, Path]]:
    *path, last = name[len(PREFIX) :].strip().rpartition("://")[2].split("/")
    model, _, tag = last.partition(":")
    wanted, manifests = _shortest(*path, model, tag or "latest"), _manifests()
    for found in manifests.items():
        if found[0].lower() == wanted.lower():
            return found
    names = installed()
    if not names:
        raise InputError(
            f"No Ollama models were found in {' or '.join(map(str, _stores()))}. "
            "Run `ollama pull` to get one, or set OLLAMA_MODELS to Ollama's folder of models."
        )
    stem = (PREFIX + wanted).lower().rpartition(":")[0] + ":"
    near = [one for one in names if one.lower().startswith(stem)]
    bare = {one.removeprefix(PREFIX).lower(): one for one in names}
    near = near or [bare[one] for one in difflib.get_close_matches(wanted[:200].lower(), bare)]
    hint = f"Did you mean {' or '.join(near[:5])}?" if near else f"It has {', '.join(names[:5])}"
    more = "" if near else " and others." if len(names) > 5 else "."
    raise InputError(f"Ollama has no model {wanted[:100]!r} on this computer. {hint}{more}")


def _files(store: Path, manifest: dict[str, Any]) -> Files:
    """Empty if they are not on disk. A model in safetensors has a layer for each file of its folder."""
    for layers in _layers(store, manifest):
        named = {layer["name"]: layer for layer in layers if layer.get("name")}
        chosen = [("", layer) for layer in layers if layer["mediaType"] == _MODEL_LAYER]
        chosen = sorted(chosen, key=lambda one: one[1].get("name", ""))[:1]  # the first of a split model
        chosen = chosen or [(file, named[file]) for file in folders.files_to_read(named)]
        files = tuple((file, _blob(store, layer)) for file, layer in chosen)
        if files and all(blob.is_file() for _, blob in files):
            return files
    return ()


def _layers(store: Path, manifest: dict[str, Any]) -> Iterator[list[dict[str, Any]]]:
    """A tag may list a manifest for each of Ollama's runners, of which only some were pulled."""
    yield manifest.get("layers") or []
    for child in manifest.get("manifests") or []:
        if not child.get("layers") and (blob := _blob(store, child)).is_file():
            child = json.loads(blob.read_bytes())
        yield child.get("layers") or []


def _blob(store: Path, layer: dict[str, Any]) -> Path:
    if not (digest := _DIGEST.fullmatch(layer["digest"])):
        raise ValueError("not a digest")
    return store / "blobs" / f"sha256-{digest[1]}"
