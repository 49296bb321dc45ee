"""Which of a table's columns hold its text and its IDs, judged by the first rows."""

import re
from collections.abc import Collection, Sequence

from tokviz.audit.cells import holds_conversations
from tokviz.files import Row, Table
from tokviz.files.table import SENTENCE, find_name, folded, named_column, text_column

_CHAT_NAMES = ("messages", "conversations", "conversation", "contents", "completion", "chosen")
_ID_NAMES = ("id", "_id", "uid", "uuid", "custom_id", "key", "idx", "index")
_ENDS_IN_ID = re.compile(r"[\W_](?i:id)$|[a-z]I[dD]$")
_LOOKED_AT = 300
_MOST_TOGETHER = 5


def default_column(table: Table, top: Sequence[Row]) -> str:
    """Conversations come first: a dataset often repeats their opening under `prompt`."""
    for wanted in _CHAT_NAMES:
        for at, name in enumerate(table.columns):
            cells = [row.cells[at] for row in top] if folded(name).rpartition(".")[2] == wanted else []
            if holds_conversations(cells) and 2 * sum(map(bool, cells)) >= len(cells):
                return name
    return text_column(table)


def default_id_column(table: Table, top: Sequence[Row], text: str) -> str:
    """The one called ID or the like. One such as `order_id` will do if the first rows repeat none."""
    if (named := named_column(table, _ID_NAMES)) not in (None, text):
        return named or ""
    for at, name in enumerate(table.columns):
        if name != text and _ENDS_IN_ID.search(name) and len({row.cells[at] for row in top}) == len(top):
            return name
    return ""


def places_of(table: Table, name: str) -> list[int]:
    """Of the column of that name, or else of each in a sum such as `prompt + completion`."""
    if find_name(name, table.columns) is None and all(map(str.strip, names := name.split("+"))):
        return list(dict.fromkeys(map(table.column, names)))
    return [table.column(name)]


def other_prose(table: Table, top: Sequence[Row], taken: Collection[int]) -> list[int]:
    """The columns, besides those taken, in which a fifth of the rows hold sentences."""

    def sentences(at: int) -> int:
        openings = (row.cells[at][:_LOOKED_AT] for row in top)
        return sum(bool(SENTENCE.search(text)) and any(map(str.isalpha, text)) for text in openings)

    return [at for at in range(len(table.columns)) if at not in taken and 5 * sentences(at) >= len(top) > 0]


def all_prose(table: Table, top: Sequence[Row], taken: Collection[int]) -> str:
    """The name of those columns with the others that hold sentences. Empty if they do not make one text."""
    places = sorted({*taken, *other_prose(table, top, taken)})
    names = [table.columns[at] for at in places]
    if not len(taken) < len(places) <= _MOST_TOGETHER or any("+" in name for name in names):
        return ""
    has_chats = any(holds_conversations([row.cells[at] for row in top]) for at in places)
    return "" if has_chats else " + ".join(names)
