"""YAML as plain data. No tag makes an object, and aliases cannot multiply a small file into a huge one."""

import re
from typing import Any

import yaml

from tokviz.errors import LimitError
from tokviz.files.localization.strings import Resource
from tokviz.limits import MAX_DEPTH

MAX_VALUES = 500_000


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Keys stay as they are written: `no` is Norwegian, not false."""
        self.flatten_mapping(node)
        return {str(key.value): self.construct_object(value, deep) for key, value in node.value}


_Loader.add_implicit_resolver("!ruby/symbol", re.compile(r":\w"), [":"])
_Loader.add_constructor("!", lambda loader, node: node.value)  # older Rails files mark text so
_Loader.add_multi_constructor("", lambda loader, suffix, node: None)


def load_tree(file: Resource) -> Any:
    try:
        _check_size(file)
        documents = list(yaml.load_all(file.text, _Loader))
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"{getattr(error, 'problem', '')} in line {mark.line + 1:,}" if mark else error
        raise file.malformed("YAML", cause) from error
    return next(filter(None, documents), {})


def _check_size(file: Resource) -> None:
    """An alias counts as all that it stands for."""
    total, sizes = 0, dict[str | None, int]()
    around: list[tuple[str | None, int]] = []
    for event in yaml.parse(file.text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            around.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = around.pop()
            sizes[anchor] = total - before
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(around) > MAX_DEPTH:
            raise file.too_deep()
        if total > MAX_VALUES:
            raise LimitError(f"{file.name} has over the limit of {MAX_VALUES:,} keys and values. Split it.")
