"""Loading a GGUF file, against loading the same vocabulary from a `tokenizer.json`."""

import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import tokviz
from benchmarks.figures import Figure, in_turns
from scripts.harness import TEST_CACHE
from tokviz.catalog.folders import read_path
from tokviz.catalog.tokenizer_classes import llama_backend
from tokviz.catalog.tokenizer_config import Config
from tokviz.engines.sentencepiece_engine import SentencePieceTokenizer
from tokviz.engines.tokenizers_engine import HuggingFaceTokenizer

VOCABULARIES = TEST_CACHE.parent / "gguf"
ROUNDS = 5


def as_json(tokenizer: tokviz.Tokenizer) -> str:
    """Without indentation, which would make the baseline slower."""
    if isinstance(tokenizer, SentencePieceTokenizer):
        return str(llama_backend(tokenizer.proto, Config(tokenizer.name, {})).to_str())
    assert isinstance(tokenizer, HuggingFaceTokenizer)
    return str(tokenizer.backend.to_str())


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        twin = Path(scratch, "tokenizer.json")
        for cases in sorted(VOCABULARIES.glob("*.gguf.inp")):
            file = cases.with_suffix("")
            tokenizer = read_path(file.stem, file)
            twin.write_text(as_json(tokenizer), encoding="utf-8")
            loads = (partial(read_path, file.stem, path) for path in (file, twin))
            ours, theirs = in_turns(*loads, rounds=ROUNDS)
            work = f"Load `{file.name}`, {tokenizer.size:,} entries"
            yield Figure(work, ours, "ms", theirs, "its tokenizer.json", 3)

        small, large = VOCABULARIES / "llama-bpe.gguf", Path(scratch, "large.gguf")
        shutil.copy(small, large)
        with large.open("r+b") as model:
            model.truncate(40 * 10**9)  # a hole, which takes no room on most file systems
        ours, theirs = in_turns(
            *(partial(read_path, "llama", path) for path in (large, small)), rounds=ROUNDS
        )
        yield Figure(f"Load `{small.name}` padded to 40 GB", ours, "ms", theirs, "its header alone", 1.25)
