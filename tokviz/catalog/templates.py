"""A repo's chat template: where it lies, how it gets there, and how it is read."""

import json
from pathlib import Path
from typing import NamedTuple

from tokviz.catalog import hub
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
        return download(self.entry)


def may_have_template(entry: Entry) -> bool:
    is_catalogued = bool(entry.models)
    return entry.name in models().chat_templates if is_catalogued else bool(entry.repo)


def on_disk(entry: Entry) -> Path | None:
    """The folder that holds the repo's template, once it has been fetched."""
    config = hub.cached(entry.repo, CONFIG, entry.revision)
    return config.parent if config else None


def download(entry: Entry) -> Path:
    def fetch(*files: str) -> Path | None:
        return hub.download(entry.repo, files, entry.revision, lambda done, total: None)

    if hub.is_offline():
        raise UnavailableError(
            Cause.OFFLINE,
            f"The chat template of {entry.name} is not on this computer, and tokviz is in offline mode. "
            f"Run `tokviz fetch {entry.name}` with a connection.",
        )
    fetch(TEMPLATE, CONFIG)  # any template first, so that the config's presence means that all has arrived
    if config := fetch(CONFIG):
        return config.parent
    raise _no_template(entry.name)


def read(name: str, folder: Path) -> ChatTemplate:
    """The template in a model's folder. As in transformers, a file of its own wins over the config's."""
    try:
        config = json.loads(read_file(folder / CONFIG)) if (folder / CONFIG).is_file() else {}
        source = config.get("chat_template")
        if (folder / TEMPLATE).is_file():
            source = read_file(folder / TEMPLATE).decode("utf-8-sig").replace("\r\n", "\n")
        elif isinstance(source, list):
            source = {named["name"]: named["template"] for named in source}["default"]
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
    return ChatTemplate(source, tokens)


def _no_template(name: str) -> InputError:
    return InputError(f"{name} has no chat template. Choose a chat model's repo, often named “Instruct”.")
