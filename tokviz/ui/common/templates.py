"""The chat formats that are ready now. A missing template's download is shown where it is asked for."""

from functools import partial
from pathlib import Path

from tokviz.catalog import Entry, hub, jobs, templates
from tokviz.chat import chat_format
from tokviz.chat.base import ChatFormat
from tokviz.chat.rules import Rule
from tokviz.engines import Tokenizer
from tokviz.errors import Cause, UnavailableError
from tokviz.ui.common import tokenizers


class PendingError(UnavailableError):
    """A template's download has not ended well yet. The page already says so."""


def format_of(name: str, tokenizer: Tokenizer, model: str = "") -> ChatFormat | Rule:
    model = model or name
    return chat_format(tokenizer, tokenizers.entry_of(name), partial(_fetch, name, model), model)


def _fetch(name: str, model: str, entry: Entry) -> Path:
    wanted = templates.TemplateDownload(entry)
    if hub.is_offline():
        return templates.download(entry)  # which refuses at once
    tokenizers.check_may_download(wanted.name, f"tokviz fetch {entry.name}")
    job = jobs.start(wanted)
    if job.result is None:
        tokenizers.show_download(job, key=f"template-{name}-{model}")
        raise PendingError(Cause.NOT_FOUND, f"The chat template of {name} has yet to be downloaded.")
    return Path(job.result)
