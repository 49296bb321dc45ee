"""The chat formats that are ready now. A missing template's download is shown where this is called."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from tokviz.audit.framing import Frame
from tokviz.catalog import Entry, hub, jobs, templates
from tokviz.chat import chat_format
from tokviz.engines import Tokenizer
from tokviz.errors import Cause, TokvizError, UnavailableError
from tokviz.ui.common import tokenizers


def frames(chosen: Mapping[str, Tokenizer]) -> dict[str, Frame]:
    found: dict[str, Frame] = {}
    for name, tokenizer in chosen.items():
        try:
            found[name] = chat_format(tokenizer, tokenizers.entry_of(name), partial(_fetch, name), name)
        except TokvizError as error:
            found[name] = error.with_traceback(None)
    return found


def _fetch(name: str, entry: Entry) -> Path:
    wanted = templates.TemplateDownload(entry)
    if hub.is_offline():
        return templates.download(entry)  # which refuses at once
    tokenizers.check_may_download(wanted.name, f"tokviz fetch {entry.name}")
    job = jobs.start(wanted)
    if job.result is None:
        tokenizers.show_download(job, key=f"template-{name}")
        raise UnavailableError(Cause.NOT_FOUND, f"The chat template of {name} has yet to be downloaded.")
    return Path(job.result)
