"""A repo's chat template: where it lies, how it gets there, and how it is read."""

import json
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tokviz.catalog import downloads, hub
from tokviz.catalog.downloads import Copy, State
from tokviz.catalog.entries import Entry
from tokviz.catalog.models import models
from tokviz.engines.base import ChatTemplate
from tokviz.errors import Cause, InputError, UnavailableError
from tokviz.paths import read_file

CONFIG = "tokenizer_config.json"
TEMPLATE = "chat_template.jinja"


class TemplateDownload(NamedTuple):
    """For `jobs`."""

    entry: Entry

    @property
    def name(self) -> str:
        return f"the chat template of {self.entry.name}"

    def run(self, progress: hub.Progress) -> Path:
        return download(self.entry, progress)


def may_have_template(entry: Entry) -> bool:
    is_catalogued = bool(entry.models)
    return entry.name in models().chat_templates if is_catalogued else bool(entry.repo)


def on_disk(entry: Entry) -> Path | None:
    """The folder that holds the repo's template if it has one, once that has been fetched."""
    tokenizer = downloads.find(entry) if downloads.is_whole_repo(entry) else Copy(State.MISSING)
    state, path = tokenizer if tokenizer.path else downloads.find_in_cache(_wanted(entry))
    if path is None:
        return None
    if state is State.UNCONFIRMED:  # the template may be in a file that was never fetched
        try:
            read(entry.name, path.parent)
        except InputError:
            return None
    return path.parent


def download(
    entry: Entry, progress: hub.Progress = lambda done, total: None, *, update: bool = False
) -> Path:
    """Get it from the commit that is in the cache. If that fails, what was on disk stays as it was."""
    if hub.is_offline():
        raise UnavailableError(
            Cause.OFFLINE,
            f"The chat template of {entry.name} is not on this computer, and tokviz is in offline mode. "
            f"Run `tokviz fetch {entry.name}` with a connection.",
        )
    if downloads.is_whole_repo(entry):
        return downloads.download(entry, progress, update=update).parent

    def check(path: Path, *_: object) -> None:
        read(entry.name, path.parent)

    wanted = _wanted(entry)
    try:
        return hub.fetch(wanted, progress, check, commit="" if update else wanted.cached_commit).parent
    except hub.NoFileError as error:
        raise _no_template(entry.name) from error


def _wanted(entry: Entry) -> hub.Wanted:
    folder = PurePosixPath(entry.file).parent if entry.file else PurePosixPath(entry.subfolder)
    files = str(folder / CONFIG), str(folder / TEMPLATE)

    def choose(names: Collection[str]) -> list[str]:
        """A template needs the config, which has the special tokens that it names."""
        return [file for file in files if file in names] if files[0] in names else []

    return hub.Wanted(TemplateDownload(entry).name, entry.repo, entry.revision, choose, files, "template")


def read(name: str, folder: Path) -> ChatTemplate:
    """The template in a model's folder. As in transformers, a file of its own wins over the config's."""
    try:
        config = json.loads(read_file(folder / CONFIG)) if (folder / CONFIG).is_file() else {}
        source, for_tools = config.get("chat_template"), ""
        if (folder / TEMPLATE).is_file():
            source = read_file(folder / TEMPLATE).decode("utf-8-sig").replace("\r\n", "\n")
        elif isinstance(source, list):
            named = {one["name"]: one["template"] for one in source}
            source, for_tools = named["default"], str(named.get("tool_use", ""))
        tokens = {
            key: value["content"] if isinstance(value, dict) else value
            for key, value in config.items()
            if key.endswith("_token") and isinstance(value, str | dict)
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"The chat template of {name} cannot be read ({error!r:.120}). Check its {CONFIG}."
        ) from error
    if not source or not isinstance(source, str):
        raise _no_template(name)
    return ChatTemplate(source, tokens, for_tools)


def _no_template(name: str) -> InputError:
    return InputError(f"{name} has no chat template. Choose a chat model's repo, often named “Instruct”.")
