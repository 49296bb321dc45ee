"""`tokviz fetch`: download tokenizers for use offline."""

import argparse
from contextlib import suppress

from tokviz.catalog import Entry, catalog, downloads, is_available, load, loading, ollama, resolve, templates
from tokviz.catalog.formats import PATTERNS
from tokviz.catalog.transfer import is_offline
from tokviz.cli.common import complain, explained, progress_bar
from tokviz.engines import Tokenizer
from tokviz.errors import InputError, TokvizError
from tokviz.text import inert, listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="T", help="default: all that the defaults and lessons use"
    )
    parser.add_argument(
        "--update", action="store_true", help="get a repo's newest files, if it is not pinned"
    )
    parser.add_argument("--pattern", choices=PATTERNS, help="how a repo's tiktoken file splits text")


def run(options: argparse.Namespace) -> int:
    if options.update and is_offline():
        raise InputError("--update needs a connection. Run it without --offline or HF_HUB_OFFLINE.")
    names = options.names or dict.fromkeys((*catalog().workshop, *catalog().defaults))
    entries = {name: _entry(name, options.pattern) for name in names}
    failed, missing = False, []
    for name, entry in entries.items():
        try:
            if entry is None:
                _report(name, load(name, pattern=options.pattern))
            else:
                _fetch(entry, options.update)
        except TokvizError as error:
            failed, works = True, entry is not None and _works(entry)
            complain(f"{error} The tokenizer on disk still works." if works else explained(error))
            missing += [] if works else [name]
    if not options.names:
        shortfall = f"Not ready for offline use: without {listed(missing)}, the app runs on stand-ins."
        print(shortfall if missing else "Ready for offline use.")
    return int(failed)


def _entry(name: str, pattern: str | None) -> Entry | None:
    """None for what is on this computer by its nature."""
    if loading.names_file(name) or ollama.names_model(name):
        return None
    return loading.with_pattern(resolve(name), pattern)


def _fetch(entry: Entry, update: bool) -> None:
    if entry.library and is_available(entry):
        print(f"{entry.name}: nothing to download, as the installed {entry.library} package counts it")
        return
    with progress_bar(entry.name) as progress:
        loading.complete(entry, progress, update=update)
        tokenizer = loading.load_entry(entry, progress)
        # A whole repo's template has come with it.
        has_own_download = templates.may_have_template(entry) and not downloads.is_whole_repo(entry)
        if has_own_download and (update or not templates.on_disk(entry)):
            with suppress(InputError):  # it has none, which `tokviz chat` will say
                templates.download(entry, progress, update=update)
    _report(entry.name, tokenizer)


def _report(name: str, tokenizer: Tokenizer) -> None:
    if tokenizer.has_entries:
        print(f"{inert(name)}: on disk, {tokenizer.size:,} entries, sha256 {tokenizer.fingerprint[:12]}")
    else:
        print(f"{inert(name)}: nothing to download")


def _works(entry: Entry) -> bool:
    with suppress(TokvizError):
        return bool(loading.load_entry(entry, fetch=False))
    return False
