"""The chat formats that are ready now. A download's progress is shown where it is asked for."""

from collections.abc import Iterable, Sequence

from tokviz.catalog import load
from tokviz.chat.base import ChatFormat
from tokviz.chat.formats import stand_in_for, stand_in_format
from tokviz.chat.rules import Rule
from tokviz.cost.prices import Model
from tokviz.engines import Tokenizer
from tokviz.errors import InputError, UnavailableError
from tokviz.ui.common import page, templates, tokenizers

Forms = dict[str, ChatFormat | Rule]


def of_models(models: Sequence[Model]) -> Forms:
    """By each model's key. One whose tokenizer or format is not to be had gets a stand-in."""
    forms: Forms = {}
    shown: set[str] = set()
    for model in models:
        if not (model.tokenizer and (tokenizer := tokenizers.slot(model.tokenizer).tokenizer)):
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


def explain_missing(names: Iterable[str]) -> None:
    """Why any of these tokenizers has a stand-in in `of_models`."""
    slots = map(tokenizers.slot, dict.fromkeys(filter(None, names)))
    tokenizers.ready(slot.name for slot in slots if slot.pending or slot.can_retry)


def identity(forms: Forms) -> list[object]:
    """What changes when a format does, for `remembered`."""
    return [(name, type(form), form.tokenizer, form.basis) for name, form in forms.items()]


def ready(name: str, tokenizer: Tokenizer, model: str) -> ChatFormat | Rule | None:
    """None while its template is missing. It raises if the tokenizer has no format."""
    try:
        return templates.format_of(name, tokenizer, model)
    except templates.PendingError:
        pass
    except UnavailableError as error:
        page.notice(str(error), "warning")
    return None
