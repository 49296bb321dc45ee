"""Where the app's own files and the user's cache are."""

import os
from functools import cache
from pathlib import Path

import platformdirs

from tokviz.errors import InputError
from tokviz.limits import check_file


@cache
def app_root() -> Path:
    """The folder of `app.py`, `pages/` and `assets/`: inside an installed package, or the checkout."""
    package = Path(__file__).parent
    installed = package / "_app"
    return installed if installed.is_dir() else package.parent


def asset(*parts: str) -> Path:
    return app_root().joinpath("assets", *parts)


def cache_dir() -> Path:
    return Path(os.environ.get("TOKVIZ_CACHE_DIR") or platformdirs.user_cache_dir("tokviz", appauthor=False))


def read_file(path: Path) -> bytes:
    """The bytes of a file that the user named."""
    try:
        check_file(path.name, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
