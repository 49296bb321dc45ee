"""`tokviz count` on 5,000 source files, start-up included, against each library's own batch encoding."""

import os
import random
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import tokviz
from benchmarks.figures import Figure, in_turns
from tokviz.engines import Tokenizer
from tokviz.engines.tiktoken_engine import TiktokenTokenizer
from tokviz.engines.tokenizers_engine import HuggingFaceTokenizer

_FILES = 5_000
_FILES_A_CALL = 250
_IGNORED = "__pycache__/\n*.py[cod]\n*.so\n/build/\n/dist/\n*.egg-info/\n.venv/\n.env\n*.log\n!keep.log\n"


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, ".gitignore").write_text(_IGNORED, encoding="utf-8")
        texts = list(islice(_copy_sources(Path(folder)), _FILES))
        megabytes = sum(len(text.encode()) for text in texts) / 10**6
        for name, rounds in (("o200k", 5), ("llama3", 5), ("gpt2", 1)):
            command = [sys.executable, "-m", "tokviz", "count", "-t", name, folder]
            bare, whole = in_turns(
                partial(_encode_in_batches, tokviz.load(name), texts),
                partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True),
                rounds=rounds,
            )
            work = f"`tokviz count` on {len(texts):,} source files, {megabytes:.0f} MB, {name}"
            yield Figure(work, whole / 1000, "s", bare / 1000, "the library's batch encoding", 1.5)


def _copy_sources(folder: Path) -> Iterator[str]:
    """The installed packages' Python files, in their own folders, each with its text."""
    packages = Path(sysconfig.get_path("purelib"))
    sources = sorted(packages.rglob("*.py"))
    random.Random(0).shuffle(sources)
    for source in sources:
        with suppress(UnicodeDecodeError):
            text, copy = source.read_bytes().decode(), folder / source.relative_to(packages)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(text.encode())
            yield text


def _encode_in_batches(tokenizer: Tokenizer, texts: list[str]) -> None:
    """On every core, from texts that are already in memory."""
    for start in range(0, len(texts), _FILES_A_CALL):
        batch = texts[start : start + _FILES_A_CALL]
        if isinstance(tokenizer, TiktokenTokenizer):
            tokenizer.encoding.encode_ordinary_batch(batch, num_threads=os.cpu_count() or 1)
        elif isinstance(tokenizer, HuggingFaceTokenizer):
            tokenizer.backend.encode_batch_fast(batch, add_special_tokens=False)
