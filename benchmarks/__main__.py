"""Run the benchmarks, or those named: `python -m benchmarks [NAME ...]`. It prints Markdown tables."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.figures import Figure
from scripts.harness import TEST_CACHE

NAMES = (
    "engines",
    "gguf",
    "keystrokes",
    "charts",
    "typing_class",
    "room",
    "footprint",
    "memory",
    "unicode",
    "shorten",
    "languages",
    "cost",
    "pipeline",
    "train",
    "vocabulary",
    "audit",
    "count",
    "workbooks",
)


def amount(value: float, unit: str) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2}f} {unit}".strip()


def row(figure: Figure) -> str:
    baseline = ratio = target = ""
    measured = figure.value
    if figure.baseline is not None:
        measured /= figure.baseline
        baseline, ratio = f"{amount(figure.baseline, figure.unit)}, {figure.against}", f"{measured:.2f}×"
    if figure.target is not None:
        target = f"{figure.target:g}×" if ratio else f"{figure.target:,g} {figure.unit}"
        target += "" if measured <= figure.target else " **missed**"
    return f"| {figure.work} | {amount(figure.value, figure.unit)} | {baseline} | {ratio} | {target} |"


def report(name: str) -> None:
    title = name.replace("_", " ").capitalize().replace("Gguf", "GGUF")
    print(f"\n### {title}\n\n| Work | Measured | Baseline | Ratio | At most |\n{'| --- ' * 5}|")
    for figure in importlib.import_module(f"benchmarks.{name}").measure():
        print(row(figure), flush=True)


if __name__ == "__main__":
    os.environ["TIKTOKEN_CACHE_DIR"] = str(TEST_CACHE)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command would compile tokviz anew
    names = sys.argv[1:] or NAMES
    if len(names) == 1:
        report(names[0])
    else:  # a process each, so that none inherits another's memory or warm caches
        for name in names:
            subprocess.run(
                [sys.executable, "-m", "benchmarks", name], cwd=Path(__file__).parent.parent, check=True
            )
