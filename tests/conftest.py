"""What all tests share: real tokenizers, the reference data, and the command."""

import functools
import gc
import io
import json
import os
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

# Before NumPy loads, here and in every child. Idle thread pools spin on cores that other tests need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

import pytest
from hypothesis import HealthCheck, settings

import tokviz
from tokviz.catalog import catalog, is_available
from tokviz.cli import build_parser, main
from tokviz.errors import UnavailableError

ROOT = Path(__file__).parent.parent
CACHE = ROOT / ".cache"
os.environ["TIKTOKEN_CACHE_DIR"] = str(CACHE / "tiktoken")

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

# By default the collector walks every loaded module and vocabulary again and again while a file is parsed.
gc.set_threshold(200_000)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    """What outlives a test is mostly there to stay, so later collections need not look at it."""
    gc.collect()
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker loads the vocabularies, and the two others each start one browser and one server."""
    for item in items:
        group = "browser" if item.path.parent.name == "browser" else "library"
        if group == "browser" and item.path.stem == "test_state":
            group = "slow server"
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TOKVIZ_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def load():
    """`tokviz.load`, but it skips the test where a tokenizer cannot be had, and never calls OpenAI's host.

    `qwen3`, `gemma3` and `deepseek-v3` come from the copies that `scripts/fetch_test_data.py` gets.
    """
    copies = {}

    def load(name):
        if name in ("qwen3", "gemma3", "deepseek-v3"):
            if not (CACHE / f"{name}.json").exists():
                pytest.skip(f"no copy of {name}: run scripts/fetch_test_data.py")
            return copies.get(name) or copies.setdefault(name, tokviz.load(CACHE / f"{name}.json"))
        entry = catalog().tokenizers.get(name)
        if entry and entry.url and not is_available(entry):
            pytest.skip(f"no copy of {name}: run scripts/fetch_test_data.py")
        try:
            return tokviz.load(name)
        except UnavailableError as error:
            pytest.skip(f"the Hub is out of reach: {error}")

    return load


@pytest.fixture(scope="session")
def reference_data():
    if not os.environ.get("TOKVIZ_REFERENCE_DATA"):
        pytest.skip("TOKVIZ_REFERENCE_DATA does not name the folder of reference data")
    return Path(os.environ["TOKVIZ_REFERENCE_DATA"]).resolve()


@pytest.fixture(scope="session")
def hard_inputs(reference_data):
    return json.loads((reference_data.parent / "cases" / "hard-inputs.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def unpacked(reference_data):
    """The folder of `flores200` or `ntrex128`, unpacked once into `.cache/`."""

    def unpacked(name):
        target = CACHE / name
        if not target.is_dir():
            scratch = CACHE / f"{name}.{os.getpid()}"
            with tarfile.open(reference_data / f"{name}.tar.xz") as archive:
                archive.extractall(scratch, filter="data")
            if not target.is_dir():
                scratch.rename(target)
        return target

    return unpacked


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


# Tests run hundreds of commands, and most take less time than building their parser.
_kept_parser = functools.cache(build_parser)


@pytest.fixture
def run(capsys, monkeypatch):
    """Run the command in this process: `run("encode", "-t", "llama3", stdin="text")`."""
    monkeypatch.setattr("tokviz.cli.build_parser", _kept_parser)

    def run(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        monkeypatch.setenv(
            "HF_HUB_OFFLINE", os.environ.get("HF_HUB_OFFLINE", "")
        )  # undoes --offline afterwards
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run
