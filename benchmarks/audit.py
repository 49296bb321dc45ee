"""Audit against each library's own batch encoding, and its time and memory as a file grows."""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

import tokviz
from benchmarks.figures import Figure
from tokviz.audit.dataset import from_table, sample
from tokviz.audit.figures import DEFAULT_LIMIT
from tokviz.audit.report import full_record
from tokviz.audit.run import audit
from tokviz.engines import Tokenizer
from tokviz.engines.sentencepiece_engine import SentencePieceTokenizer
from tokviz.engines.tiktoken_engine import TiktokenTokenizer
from tokviz.engines.tokenizers_engine import HuggingFaceTokenizer
from tokviz.files import open_table
from tokviz.languages.corpus import declaration
from tokviz.limits import MAX_FILE_BYTES

_LANGUAGES = ("en", "en", "en", "en", "de", "es", "fr", "ru", "hi", "ar", "ja")
_ROWS_A_CALL = 2_000


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (_write(Path(folder), megabytes) for megabytes in (5, 50))
        texts = [text for _, text, _ in from_table(open_table(large)).entries()]
        for name in ("llama3", "mistral-7b", "bert"):
            tokenizer = tokviz.load(name)
            bare = _seconds(partial(_encode_in_batches, tokenizer, texts))
            whole = _seconds(partial(_audit, tokenizer, large))
            yield Figure(f"Audit 50 MB, {name}", whole, "s", bare, "the library's batch encoding", 1.5)
        (usual_time, usual_peak), (time_taken, peak) = _command(small), _command(large)
        yield Figure("`tokviz audit` on 50 MB", time_taken, "s", usual_time, "itself on 5 MB", 12)
        yield Figure("`tokviz audit` on 50 MB, peak memory", peak, "MB", usual_peak, "itself on 5 MB", 1.2)
        yield from parquet(Path(folder))


def parquet(folder: Path) -> Iterator[Figure]:
    path = _write_parquet(folder)
    work, (time_taken, peak) = (
        f"`tokviz audit` on {path.stat().st_size / 1e6:.0f} MB of Parquet",
        _command(path),
    )
    yield Figure(work, time_taken, "s")
    yield Figure(f"{work}, peak memory", peak, "MB", target=1_000)


def _write_parquet(folder: Path) -> Path:
    """One row group, the hardest to stream. A row is passages of the UDHR, in one of its languages."""
    corpus, chance = declaration(), random.Random(0)
    texts = {code: corpus.text(code) for code in corpus.languages}
    usual = [corpus.find(tag).code for tag in _LANGUAGES]
    codes = [*texts, *usual * (len(texts) // len(usual))]

    def passage(text: str) -> str:
        start = chance.randrange(len(text))
        return text[start : start + 200]

    def write(rows: int) -> int:
        groups = chance.choices(codes, k=rows)
        cells = [" ".join(passage(texts[code]) for _ in range(chance.randint(1, 9))) for code in groups]
        pq.write_table(pa.table({"id": range(rows), "group": groups, "text": cells}), path, rows)
        return path.stat().st_size

    path = folder / "large.parquet"
    write(int(0.98 * MAX_FILE_BYTES * 20_000 / write(20_000)))
    return path


def _write(folder: Path, megabytes: int) -> Path:
    """Articles of the UDHR in eight languages, and one row in ten from the page's sample."""
    corpus, chance = declaration(), random.Random(0)
    articles = [(tag, text) for tag in _LANGUAGES for text in corpus.segments(corpus.find(tag).code)]
    mixed = [(group, text) for _, text, group in sample().entries()]
    path = folder / f"{megabytes}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["group", "text"])
        while file.tell() < megabytes * 10**6:
            writer.writerows(chance.choice(mixed if chance.random() < 0.1 else articles) for _ in range(100))
    return path


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _encode_in_batches(tokenizer: Tokenizer, texts: list[str]) -> None:
    """On every core, from texts that are already in memory."""
    cores = os.cpu_count() or 1
    for start in range(0, len(texts), _ROWS_A_CALL):
        batch = texts[start : start + _ROWS_A_CALL]
        if isinstance(tokenizer, TiktokenTokenizer):
            tokenizer.encoding.encode_ordinary_batch(batch, num_threads=cores)
        elif isinstance(tokenizer, SentencePieceTokenizer):
            tokenizer.processor.encode(batch, num_threads=cores)
        elif isinstance(tokenizer, HuggingFaceTokenizer):
            tokenizer.backend.encode_batch(batch, add_special_tokens=False)


def _audit(tokenizer: Tokenizer, path: Path) -> None:
    """From opening the file to every figure, robustness included."""
    done = audit([from_table(open_table(path), "text", "group")], {tokenizer.name: tokenizer})
    full_record(done, DEFAULT_LIMIT, 0, [])


def _command(path: Path) -> tuple[float, float]:
    """Seconds, and the most megabytes that were resident."""
    command = [
        sys.executable,
        "-m",
        "tokviz",
        "audit",
        "-t",
        "llama3",
        str(path),
        "--group",
        "group",
        "--json",
    ]
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process, suppress(psutil.NoSuchProcess):
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    if process.returncode:
        raise RuntimeError("The audit failed; its error is above.")
    return time.perf_counter() - started, peak / 10**6
