"""IDs as people copy them: out of a log line, a record, a table or a print-out.

Where a text has bracketed lists of whole numbers, those are the IDs, and no number beside them is.
"""

import csv
import operator
import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from tokviz.errors import InputError
from tokviz.limits import check_text
from tokviz.pipeline.brackets import GAP, ITEM, Bracketed, Doubt, bracketed, whole_number
from tokviz.text import listed

_EXAMPLE = "Give whole numbers, in brackets if there is other text, such as [9906, 1917]."
# A record that has one of these fields stands for that field's IDs. The first that is present wins.
_FIELDS = ("input_ids", "token_ids", "ids", "tokens")
# What a list holds, by the end of its name, where that is not IDs.
_NOT_IDS = {
    "a mask": r"masks?",
    "token types": r"(?:type|segment|sequence)[ _]?ids?",
    "positions": r"positions?|(?:position|word)[ _]?ids?",
    "offsets": r"offsets?(?:[ _]?mapping)?|spans?",
    "sizes": r"shape|dims|sizes?|lengths?|lens?",
    "scores": r"probs?|logits|scores?|ranks?",
    "bytes": r"bytes|piece",
}
_NAMED_OTHERWISE = {what: re.compile(f"(?i:{ending})$") for what, ending in _NOT_IDS.items()}

_ID_MEMBER = re.compile(r'"id": ?(-?[0-9]+)')
_MEMBER_OR_BRACE = re.compile(
    rf'{_ID_MEMBER.pattern}|"(?:[^"\\\n]|\\.)*+"?|[{{}}]'
)  # strings are passed over
_SERIES_FOOTER = re.compile(r"^(?:Name: .{0,80}, )?(?:Length: \d+, )?dtype: \w+\s*\Z", re.MULTILINE)
_GROUPED = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})?")
# What a print-out says about its numbers, with numbers of its own.
_ANNOTATION = re.compile(
    r"""
      \A\s*+(?:Out\[\d+\]:|\(\d+\)(?=\ \[))                           # a notebook's or a console's prompt
    | ^\ *+\[\d+\](?=\ +\d) | ^\[\[\d+\]\](?=\s+\[1\]\ )              # R's place in a vector or a list
    | \b(?:shape|size|device|dtype|grad_fn|requires_grad)=
      (?:[\w.]*\([^()]{0,80}\)|"[\w:]+"|'[\w:]+'|[^\s,)\["']+),?
    | \btorch\.Size\([^()]{0,80}\) | <tf\.Tensor: | \bnumpy=
    | \x1b\[[0-9;]*+m                                                 # a terminal's colours
    | \b\w++\(\d+\)(?=\ \[)                                           # Uint32Array(2) [
    """,
    re.VERBOSE | re.MULTILINE,
)
_WRAPPING = re.compile(
    r"""
      ```\w*                                                          # a code fence
    | (?<![\w.])(?:[A-Za-z_][\w.]*+[(\[]|([A-Za-z_][\w.]*+)["']?\ ?[:=])  # tensor(, np.int64(, ids =
    | \A\s*+"?(?i:(?:input|token)?[\ _]?ids?|tokens?)"?:?(?=\s)       # a heading
    """,
    re.VERBOSE,
)
_MOST_NAMED = 5


class IdList(NamedTuple):
    name: str
    """Empty only if it is the one list, and the text gives it none."""
    ids: list[int]
    is_closed: bool = True
    is_extra: bool = False
    """Whether it stands beside the field that its record stands for, as `labels` does beside `input_ids`."""

    @property
    def warning(self) -> str:
        return "" if self.is_closed else "The list has no closing bracket, so its last ID may be cut short."


class CopiedIds(NamedTuple):
    lists: list[IdList]
    left_out: list[str]
    """The lists that hold no IDs, such as `attention_mask (a mask)`."""


def find_ids(text: str) -> CopiedIds:
    """Each list of IDs in some copied text, under its name. There is at least one, though it may be empty.

    >>> lists, left_out = find_ids("step=3 in=[13225, 2375] mask=[1, 1] out=[12194]")
    >>> [(one.name, one.ids) for one in lists], left_out
    ([('in', [13225, 2375]), ('out', [12194])], ['mask (a mask)'])
    """
    check_text(text)
    text = text.removeprefix("\ufeff").strip()
    if (column := _id_column(text)) is not None:
        return CopiedIds([IdList("", _bare(column))], [])
    found = list(bracketed(_ANNOTATION.sub(" ", text)))
    kept, left_out = _sorted_out(found)
    # Tokens that are objects inside a record are surer than a list that its text happens to quote.
    if all(one.doubt for one in kept) and (members := _id_members(text, least_depth=2 if kept else 0)):
        return CopiedIds([IdList("", list(map(_id, members)))], left_out)
    if kept:
        return CopiedIds(_named(kept), left_out)
    if left_out:
        raise InputError(f"There are no IDs here. Left out: {listed(left_out, _MOST_NAMED)}. {_EXAMPLE}")
    has_empty_list = any(one.name and not one.items for one in found)
    return CopiedIds([IdList("", [] if has_empty_list else _bare(_without_index(text)))], [])


def _sorted_out(found: list[Bracketed]) -> tuple[list[Bracketed], list[str]]:
    """The lists that hold IDs, and why the others do not."""
    has_field = any(map(_is_field, found))
    judged = [(one, _reason(one, is_extra=has_field and not _is_field(one))) for one in found if one.items]
    surest = min((one.doubt for one, reason in judged if not reason), default=Doubt.NONE)
    judged = [(one, reason) for one, reason in judged if one.doubt <= surest]
    # Under any name, a mask is known by its numbers, and by a list of IDs that is as long.
    lengths = {len(one.items) for one, reason in judged if not (reason or _likeness(one))}
    kept, left_out = [], []
    for one, reason in judged:
        likeness = _likeness(one)
        if len(one.items) // (2 if likeness == "offsets" else 1) in lengths:
            reason = reason or likeness
        if reason:
            left_out.append(f"{one.name or 'a list'} ({reason})")
        else:
            kept.append(one)
    return kept, list(dict.fromkeys(left_out))


def _reason(one: Bracketed, *, is_extra: bool) -> str:
    """Why a list holds no IDs, or "". One that leaves some out at `...` stays, so that it is refused."""
    reason = next((what for what, name in _NAMED_OTHERWISE.items() if name.search(one.name)), "")
    if reason or one.numbers or (GAP.search(one.stray) and not is_extra):
        return reason
    return f"“{one.stray[:30]}” is not an ID"


def _likeness(one: Bracketed) -> str:
    """What its numbers look like, if not IDs."""
    numbers = one.numbers
    if len(numbers) < 2 or numbers[0] not in (0, 1) or _is_field(one):
        return ""
    if set(numbers) <= {0, 1}:
        return "a mask"
    if one.has_pairs and all(map(operator.le, numbers[::2], numbers[1::2])):
        return "offsets"
    return "positions" if all(after in (0, 1, before + 1) for before, after in pairwise(numbers)) else ""


def _is_field(one: Bracketed) -> bool:
    return one.in_record and one.name in _FIELDS


def _named(kept: list[Bracketed]) -> list[IdList]:
    """Lists that share a name, or have none, are numbered."""
    field = min((one.name for one in kept if _is_field(one)), key=_FIELDS.index, default="")
    totals, seen, lists = Counter(one.name for one in kept), Counter[str](), []
    for one in kept:
        seen[one.name] += 1
        is_plain = len(kept) == 1 or (one.name and totals[one.name] == 1)
        name = one.name if is_plain else f"{one.name or 'list'} {seen[one.name]}"
        ids = one.numbers or list(map(_id, one.items))
        lists.append(IdList(name, ids, one.is_closed, is_extra=bool(field) and one.name != field))
    return lists


def _id_members(text: str, least_depth: int) -> list[str]:
    """The IDs of tokens that are objects, as TGI's are. Those of their rivals lie deeper."""
    by_depth: dict[int, list[str]] = {}
    depth = 0
    for found in _MEMBER_OR_BRACE.finditer(text):
        depth += (found[0] == "{") - (found[0] == "}")
        if found[1] and depth >= least_depth:
            by_depth.setdefault(depth, []).append(found[1])
    if len(by_depth.get(1, ())) == 1 and text.startswith("{"):  # the record's own
        del by_depth[1]
    return by_depth[min(by_depth)] if by_depth else []


def _id_column(text: str) -> str | None:
    """The IDs of a table with an `id` column, or of `tokviz encode --json`."""
    head, _, body = text.partition("\n")
    for separator in ",\t;":
        header = [name.strip('" \r').lower() for name in head.split(separator)]
        if "id" in header and len(header) > 1 and "[" not in head:
            try:
                rows = list(csv.DictReader(body.splitlines(keepends=True), header, delimiter=separator))
            except csv.Error as error:
                raise InputError(f"The table cannot be read: {error}. Copy its ID column alone.") from error
            _check_one_tokenizer(len({row.get("tokenizer") for row in rows}))
            return " ".join(row["id"] or "" for row in rows)
    if '"fingerprint":' in text and (members := _ID_MEMBER.findall(text)):
        _check_one_tokenizer(text.count('"fingerprint":'))
        return " ".join(members)
    return None


def _check_one_tokenizer(count: int) -> None:
    if count > 1:
        raise InputError(f"This export holds the IDs of {count} tokenizers. Export one at a time.")


def _without_index(text: str) -> str:
    """pandas prints a row's index before its value."""
    lines = text.splitlines()
    if _SERIES_FOOTER.search(text):
        lines = lines[:-1]
    elif len(lines) > 1 and lines[0].isidentifier() and _is_numbered(lines[1:]):
        lines = lines[1:]
    elif not (len(lines) > 2 and _is_numbered(lines)):
        return text
    return " ".join(cell for line in lines for cell in line.split()[-1:])


def _is_numbered(lines: list[str]) -> bool:
    return all(line.split()[:-1] == [str(index)] for index, line in enumerate(lines))


def _bare(text: str) -> list[int]:
    """The numbers of a text that holds nothing else but their wrapping."""
    chunks = text.split()
    if len(chunks) > 1 and "," in text and all(map(_GROUPED.fullmatch, chunks)):
        grouped = next(chunk for chunk in chunks if "," in chunk)
        raise InputError(
            f"“{grouped}” could be one ID or two. "
            "Remove the thousands separators, or put a space after each comma."
        )
    text = _ANNOTATION.sub(" ", text)
    if len(names := list(dict.fromkeys(filter(None, _WRAPPING.findall(text))))) > 1:
        raise InputError(
            f"There is no list here, only {listed(names, _MOST_NAMED)}. "
            "Put the IDs in brackets, such as [9906, 1917], or copy them alone."
        )
    return list(map(_id, ITEM.findall(_WRAPPING.sub(" ", text))))


def _id(item: str) -> int:
    if GAP.search(item):
        raise InputError(
            "The print-out leaves IDs out at “...”. Print them all, with .tolist(), and copy that."
        )
    if (number := whole_number(item)) is None:
        raise InputError(f"“{item[:30]}” is not an ID. {_EXAMPLE}")
    return number
