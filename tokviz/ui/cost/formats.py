"""The chat formats that are ready now. Each function shows, where it is called, how a download is going."""

from collections.abc import Sequence
from pathlib import Path

from tokviz.catalog import Entry, hub, jobs, load, templates
from tokviz.chat import chat_format
from tokviz.chat.base import ChatFormat
from tokviz.chat.formats import stand_in_for, stand_in_format
from tokviz.chat.rules import Rule
from tokviz.cost.prices import Model
from tokviz.engines import Tokenizer
from tokviz.errors import InputError, UnavailableError
from tokviz.ui.common import page, tokenizers

Forms = dict[str, ChatFormat | Rule]


class _PendingError(Exception):
    """A template's download has not ended well yet."""

    def __init__(self, job: jobs.Job) -> None:
        self.job = job


def of_models(models: Sequence[Model]) -> Forms:
    """By each model's key. One whose tokenizer or format is not to be had gets a stand-in."""
    names = dict.fromkeys(model.tokenizer for model in models if model.tokenizer)
    slots = {name: tokenizers.slot(name) for name in names}
    tokenizers.ready(name for name, slot in slots.items() if slot.pending or slot.can_retry)
    forms: Forms = {}
    shown: set[str] = set()
    for model in models:
        if not (model.tokenizer and (tokenizer := slots[model.tokenizer].tokenizer)):
            forms[model.key] = stand_in_format(load(stand_in_for(model.key)), model.key)
            continue
        try:
            form = None if model.tokenizer in shown else ready(model.tokenizer, tokenizer, model.key)
        except InputError:
            form = None
        if form is None:
            shown.add(model.tokenizer)
        forms[model.key] = form or stand_in_format(tokenizer, model.key)
    return forms


def identity(forms: Forms) -> list[object]:
    """What changes when a format does, for `remembered`."""
    return [(name, type(form), form.tokenizer, form.basis) for name, form in forms.items()]


def ready(name: str, tokenizer: Tokenizer, model: str) -> ChatFormat | Rule | None:
    """None while its template is missing. It raises if the tokenizer has no format."""
    try:
        return chat_format(tokenizer, tokenizers.entry_of(name), _fetch, model)
    except _PendingError as pending:
        tokenizers.show_download(pending.job, key=f"template-{name}-{model}")
    except UnavailableError as error:
        page.notice(str(error), "warning")
    return None


def _fetch(entry: Entry) -> Path:
    wanted = templates.TemplateDownload(entry)
    if hub.is_offline():
        return templates.download(entry)  # which refuses at once
    tokenizers.check_may_download(wanted.name, f"tokviz fetch {entry.name}")
    job = jobs.start(wanted)
    if job.result is None:
        raise _PendingError(job)
    return Path(job.result)
