"""The JSON Schemas of tools and responses: checked, and written as models are shown them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from tokviz.chat.messages import Json, spaced
from tokviz.errors import InputError, LimitError

MAX_NODES = 100_000
"""With each `$ref` written out, which can make a short schema vast."""

_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
_UNIONS = ("anyOf", "oneOf", "allOf")
_FIELDS = {"properties": dict, "required": list, "enum": list} | dict.fromkeys(_UNIONS, list)


def check(schema: Any, owner: str) -> bool:
    """Refuse a schema that cannot be written out. Returns whether it holds itself, as a tree's does."""
    nodes, is_recursive = 0, False

    def broken(path: str, fault: str) -> InputError:
        return InputError(f"The schema of {owner} is broken{f' at {path:.100}' * bool(path)}: {fault}.")

    def visit(node: Any, path: str, followed: tuple[str, ...], is_nested_since: int) -> None:
        nonlocal nodes, is_recursive
        if (nodes := nodes + 1) > MAX_NODES:
            raise LimitError(f"Written out, the schema of {owner} has over {MAX_NODES:,} parts. Simplify it.")
        if isinstance(node, bool):
            return
        if fault := _fault(node):
            raise broken(path, fault)
        if (reference := node.get("$ref")) is not None:
            if reference in followed[is_nested_since:]:
                raise broken(path, f"its $ref “{reference:.60}” is circular. Point it at a definition")
            if (target := _target(schema, reference)) is None:
                raise broken(path, f"its $ref {reference!r:.60} is not in it. Add that definition to $defs")
            if reference in followed:
                is_recursive = True
            else:
                visit(target, reference, (*followed, reference), is_nested_since)
        for key, child in _children(node):
            visit(child, f"{path}/{key}".lstrip("/"), followed, len(followed))

    visit(schema, "", ("#",), 0)
    return is_recursive


def _fault(node: Any) -> str:
    if not isinstance(node, dict):
        return f'{node!r:.40} is not a schema. Write one such as {{"type": "string"}}'
    for key in node.keys() & _FIELDS.keys():
        if not isinstance(node[key], _FIELDS[key] | None):
            return f'"{key}" must be {"an object" if _FIELDS[key] is dict else "a list"}'
    unknown = (
        f"{name:.40} is not a type. Use {', '.join(_TYPES)}" for name in _types(node) if name not in _TYPES
    )
    return next(unknown, "")


def _types(node: Json) -> list[str]:
    """Gemini spells them in capitals."""
    given = node.get("type") or []
    return [str(name).lower() for name in (given if isinstance(given, list) else [given])]


def _children(node: Json) -> Iterator[tuple[str, Any]]:
    for name, child in (node.get("properties") or {}).items():
        yield f"properties/{name}", child
    for key in ("items", *_UNIONS):
        if (given := node.get(key)) is not None:
            yield from ((key, child) for child in (given if isinstance(given, list) else [given]))


def _target(root: Any, reference: object) -> Any:
    """What a JSON pointer names. An address is never fetched."""
    if not isinstance(reference, str) or reference.partition("/")[0] != "#":
        return None
    for step in reference.split("/")[1:]:
        members = {str(at): one for at, one in enumerate(root)} if isinstance(root, list) else root
        name = unquote(step).replace("~1", "/").replace("~0", "~")
        root = members.get(name) if isinstance(members, dict) else None
    return root


def namespace(functions: Sequence[Json], *, terse: bool = False) -> str:
    """Tools as TypeScript. GPT-4's is `terse`: it describes only the tool and its own parameters.

    >>> town = {"properties": {"town": {"type": "string"}}}
    >>> print(namespace([{"name": "weather", "description": "Is it raining?", "parameters": town}]))
    namespace functions {
    <BLANKLINE>
    // Is it raining?
    type weather = (_: {
    town?: string,
    }) => any;
    <BLANKLINE>
    } // namespace functions
    """
    declarations = []
    for function in functions:
        schema = function.get("parameters") or {}
        arguments = _TypeScript(schema, terse).of(schema, ("#",), 0)
        signature = f"(_: {'' if terse else _comment(schema)}{arguments})" if "{" in arguments else "()"
        declarations.append(f"{_comment(function)}type {function['name']} = {signature} => any;\n\n")
    return f"namespace functions {{\n\n{''.join(declarations)}}} // namespace functions"


def _comment(node: Any, indent: str = "") -> str:
    text = node.get("description") if isinstance(node, dict) else None
    return "".join(f"{indent}// {line}\n" for line in str(text).splitlines()) if text else ""


class _TypeScript(NamedTuple):
    root: Any
    terse: bool

    def of(self, node: Any, followed: tuple[str, ...], depth: int) -> str:
        if not isinstance(node, dict) or node.get("$ref") in followed:
            return "any"
        if reference := node.get("$ref"):
            return self.of(_target(self.root, reference), (*followed, reference), depth)
        if "const" in node or node.get("enum"):
            return " | ".join(map(spaced, node.get("enum") or [node["const"]]))
        if node.get("properties"):
            return f"{{\n{''.join(self._lines(node, followed, depth))}}}"
        if choices := [choice for key in _UNIONS for choice in node.get(key) or ()]:
            return " | ".join(self.of(choice, followed, depth) for choice in choices)
        names = {"integer": "number", "array": f"{self.of(node.get('items'), followed, depth)}[]"}
        return " | ".join(names.get(name, name) for name in _types(node)) or "any"

    def _lines(self, node: Json, followed: tuple[str, ...], depth: int) -> Iterator[str]:
        indent = "  " * depth
        for name, child in node["properties"].items():
            comment = "" if self.terse and depth else _comment(child, indent)
            optional = "?" * (name not in (node.get("required") or ()))
            default = child.get("default") if isinstance(child, dict) else None
            remark = "" if default is None else f" // default: {default}"
            yield f"{comment}{indent}{name}{optional}: {self.of(child, followed, depth + 1)},{remark}\n"


def without_constraints(node: Any, *, is_names: bool = False) -> Any:
    """A response's schema as OpenAI shows it: less what only the decoder enforces."""
    if isinstance(node, list):
        return [without_constraints(one) for one in node]
    if not isinstance(node, dict):
        return node
    return {
        key: without_constraints(value, is_names=not is_names and key in ("properties", "$defs"))
        for key, value in node.items()
        if is_names or key not in ("required", "additionalProperties")
    }


def words(node: Any) -> Iterator[str]:
    """What Gemini 2.0 counts of a schema: its names, descriptions and values, and no punctuation."""
    if isinstance(node, dict):
        yield from _types(node)
        yield str(node.get("description") or "")
        yield from (str(word) for key in ("properties", "required", "enum") for word in node.get(key) or ())
        definitions = [one for key in ("$defs", "definitions") for one in _values(node.get(key))]
        for child in (*(child for _, child in _children(node)), *definitions):
            yield from words(child) if not _fault(child) else ()


def _values(members: Any) -> list[Any]:
    return list(members.values()) if isinstance(members, dict) else []
