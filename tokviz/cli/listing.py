"""`tokviz list`: what exists, and what is on disk."""

import argparse

from tokviz.catalog import Entry, catalog, is_available
from tokviz.cli.common import print_table
from tokviz.text import listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def run(options: argparse.Namespace) -> None:
    rows = [(e.name, ", ".join(e.models), _status(e), e.source) for e in catalog().tokenizers.values()]
    print_table(("NAME", "MODELS", "STATUS", "SOURCE"), rows)
    print(f"\n{listed(catalog().unpublished)} have no published tokenizer file.")
    print("-t also takes OpenAI's model names, any Hub repo (owner/name) and a path.")


def _status(entry: Entry) -> str:
    if is_available(entry):
        return "on disk"
    return "to fetch (gated)" if entry.gated else "to fetch"
