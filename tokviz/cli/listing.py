"""`tokviz list`: what exists, and what is on disk."""

import argparse

from tokviz.catalog import Entry, catalog, downloads, is_available, ollama
from tokviz.catalog.downloads import State
from tokviz.cli.common import print_table
from tokviz.tokenization import Basis


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def run(options: argparse.Namespace) -> None:
    entries = catalog().tokenizers.values()
    rows = [(one.name, ", ".join(one.models), _status(one), one.source, _remarks(one)) for one in entries]
    rows += [(name, "", "on disk", "Ollama", "") for name in ollama.installed()]
    print_table(("NAME", "MODELS", "STATUS", "SOURCE", "REMARKS"), rows)
    print("\n-t also takes a model's name as any host spells it, a Hub repo, a path or ollama:NAME.")


def _status(entry: Entry) -> str:
    if entry.library:
        return "installed" if is_available(entry) else "not installed"
    if downloads.find(entry).state is State.DAMAGED:
        return "to fetch (damaged)"
    if is_available(entry):
        return "on disk"
    return "to fetch (gated)" if entry.gated else "to fetch"


def _remarks(entry: Entry) -> str:
    remarks = {
        entry.basis.value: entry.basis is not Basis.OWN,
        "never loaded from its source": not entry.verified,
    }
    return "; ".join(remark for remark, applies in remarks.items() if applies)
