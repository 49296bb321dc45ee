"""A program written against a release keeps working. `scripts/record_api.py` wrote the list at 220a387."""

import inspect
import re
from importlib import import_module
from operator import attrgetter

from tests.conftest import ROOT


def takes(value, arguments):
    """Whether it can still be called with the fewest arguments, and with all by place and by name."""
    released = inspect.signature(eval(f"lambda {arguments}: None")).parameters.values()
    named = [one for one in released if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    placed = [one.name for one in named if one.kind is not one.KEYWORD_ONLY]
    signature = inspect.signature(value)
    needed = [one for one in named if one.default is one.empty]
    try:
        for given in (needed, named):
            by_place = [one.name for one in given if one.kind is one.POSITIONAL_ONLY]
            signature.bind(*by_place, **{one.name: 0 for one in given if one.name not in by_place})
    except TypeError:
        return False
    return list(signature.parameters)[: len(placed)] == placed


def test_every_released_name_still_imports_and_takes_its_arguments():
    broken, module = [], None
    for line in (ROOT / "tests" / "released_api.txt").read_text().splitlines():
        if not line.startswith(" "):
            module = import_module(line)
            continue
        name, arguments = re.fullmatch(r"  ([\w.]+)(?:\((.*)\))?", line).groups()
        try:
            value = attrgetter(name)(module)
        except AttributeError:
            broken.append(f"{module.__name__}.{name} is gone")
        else:
            if arguments is not None and not takes(value, arguments):
                broken.append(f"{module.__name__}.{name} no longer takes ({arguments})")
    assert broken == []
