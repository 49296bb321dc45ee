"""Print the library's public names and arguments: at a release, add them to `tests/released_api.txt`."""

import ast
import inspect
import pkgutil
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

import tokviz

_NOT_LIBRARY = ("tokviz.ui", "tokviz.cli", "tokviz._")


def arguments(value: object) -> str:
    """Such as `(text, limit=0, *, special=0)`: a 0 stands for any default."""
    if not (inspect.isroutine(value) or inspect.isclass(value) or hasattr(value, "__wrapped__")):
        return ""
    try:
        signature = inspect.signature(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):  # an exception or another class with a built-in constructor
        return ""
    bare = [
        one.replace(annotation=one.empty, default=one.empty if one.default is one.empty else 0)
        for one in signature.parameters.values()
    ]
    return str(inspect.Signature(bare))


def public_names(module: ModuleType) -> Iterator[str]:
    """What a module defines or exports, and the members of its classes."""
    names = list(getattr(module, "__all__", ()))
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            stored = (
                one for one in ast.walk(node) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)
            )
            names += [one.id for one in stored if hasattr(module, one.id)]
    for name in dict.fromkeys(name for name in names if not name.startswith("_")):
        value = getattr(module, name)
        yield name + arguments(value)
        if inspect.isclass(value) and value.__module__ == module.__name__:
            for member in (member for member in vars(value) if not member.startswith("_")):
                yield f"{name}.{member}{arguments(getattr(value, member, None))}"


def main() -> None:
    for name in ["tokviz", *(found.name for found in pkgutil.walk_packages(tokviz.__path__, "tokviz."))]:
        if not name.startswith(_NOT_LIBRARY):
            print(name, *public_names(import_module(name)), sep="\n  ")


if __name__ == "__main__":
    main()
