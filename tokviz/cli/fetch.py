"""`tokviz fetch`: download tokenizers for use offline."""

import argparse
from contextlib import suppress

from tokviz.catalog import catalog, load_entry, resolve, templates
from tokviz.cli.common import complain, progress_bar
from tokviz.errors import TokvizError, UnavailableError
from tokviz.text import listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="T", help="default: all that the defaults and lessons use"
    )


def run(options: argparse.Namespace) -> int:
    missing = []
    for entry in [resolve(name) for name in options.names or catalog().workshop]:
        try:
            with progress_bar(entry.name) as progress:
                tokenizer = load_entry(entry, progress)
            if templates.may_have_template(entry) and not templates.on_disk(entry):
                with suppress(TokvizError):  # most repos have none, and `tokviz chat` says so
                    templates.download(entry)
            print(f"{entry.name}: on disk, {tokenizer.size:,} entries, sha256 {tokenizer.fingerprint[:12]}")
        except UnavailableError as error:
            complain(str(error))
            missing.append(entry.name)
    if not options.names:
        shortfall = f"Not ready for offline use: without {listed(missing)}, the app runs on stand-ins."
        print(shortfall if missing else "Ready for offline use.")
    return 1 if missing else 0
