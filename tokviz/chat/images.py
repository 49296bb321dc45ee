"""The input tokens of an image, by its provider's published rule. The numbers are in `assets/images.toml`.

>>> image_rule("gpt-4o").tokens((1024, 1024), "high"), image_rule("claude-sonnet-5").tokens((1000, 1000))
(765, 1296)
"""

import base64
import io
import re
import tomllib
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from math import ceil, floor, isqrt
from typing import Any

from tokviz.catalog.models import first_match
from tokviz.errors import InputError
from tokviz.paths import asset

Size = tuple[int, int]

# How BMP, TIFF, HEIC or AVIF, SVG and PDF files start.
_OTHER_FORMAT = re.compile(rb"BM|II\*\0|MM\0\*|....ftyp|\s*<(svg|\?xml)|%PDF", re.DOTALL)


@dataclass(frozen=True)
class ImageRule:
    by_detail: Mapping[str, int | Callable[[Size], int]]

    def tokens(self, size: Size | None, detail: str = "") -> int | None:
        """None if the count depends on the size and that is not known. An unknown detail is the default."""
        count = self.by_detail.get(detail, self.by_detail["default"])
        if isinstance(count, int):
            return count
        return count(size) if size else None


def image_rule(model: str) -> ImageRule | None:
    """None for a model that takes no images, or has no published rule."""
    rules = _table()["rules"]
    name = first_match({name: rule["models"] for name, rule in rules.items()}, model)
    if not name or "tokens" not in rules[name]:
        return None
    by_detail = rules[name]["tokens"].items()
    return ImageRule({detail: one if isinstance(one, int) else _formula(**one) for detail, one in by_detail})


def image_size(encoded: str, where: str) -> Size:
    """The width and height in the header of a base64 image, bare or in a `data:` URL."""
    from PIL import GifImagePlugin, Image, JpegImagePlugin, PngImagePlugin, WebPImagePlugin

    digits = "".join(re.sub(r"(?i)^\s*data:[^,]*,", "", encoded).split()).rstrip("=")
    try:
        data = base64.b64decode(digits + "=" * (-len(digits) % 4), altchars=b"-_", validate=True)
    except ValueError:
        raise InputError(
            f'{where} is not base64. A log may have cut it short with "...". Give the image\'s whole data.'
        ) from None
    # `Image.open` refuses a large photo for the memory that its pixels would take, but none are decoded here.
    for reader in (
        PngImagePlugin.PngImageFile,
        JpegImagePlugin.JpegImageFile,
        GifImagePlugin.GifImageFile,
        WebPImagePlugin.WebPImageFile,
    ):
        quietly = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
        try:
            with quietly, suppress(SyntaxError, OSError, ValueError):
                return reader(io.BytesIO(data)).size
        except Image.DecompressionBombError:
            raise InputError(f"{where} has too many pixels to be read. Scale it down.") from None
    if _OTHER_FORMAT.match(data):
        raise InputError(f"{where} is in a format that cannot be read. Convert it to PNG, JPEG, GIF or WebP.")
    raise InputError(f"{where} is not an image, or is damaged. Give a whole PNG, JPEG, GIF or WebP file.")


@cache
def _table() -> dict[str, Any]:
    # As floats, 150 patches times 1.62 would round up to 244.
    return tomllib.loads(asset("images.toml").read_text(encoding="utf-8"), parse_float=Fraction)


def _formula(kind: str, **numbers: Fraction) -> Callable[[Size], int]:
    kinds: dict[str, Callable[..., int]] = {
        "tiles": _tiles,
        "patches": _patches,
        "largest_fit": _largest_fit,
        "crops": _crops,
        "grid": _grid,
    }
    return partial(kinds[kind], **(_table()["kinds"][kind] | numbers))


def _tiles(size: Size, side: int, long_edge: int, short_edge: int, base: int, per_tile: int) -> int:
    size = _shrink(size, Fraction(long_edge, max(size)), round)
    size = _shrink(size, Fraction(short_edge, min(size)), floor)
    return base + per_tile * _squares(size, side)


def _patches(size: Size, side: int, long_edge: int, multiplier: Fraction, budget: int = 0) -> int:
    width, height = size = _shrink(size, Fraction(long_edge, max(size)), round)
    if budget and _squares(size, side) > budget:
        # The whole patches across and down an image of this shape whose area is the budget.
        columns, rows = isqrt(budget * width // height), isqrt(budget * height // width)
        size = _shrink(size, min(Fraction(columns * side, width), Fraction(rows * side, height)), floor)
    return ceil(_squares(size, side) * multiplier)


def _largest_fit(size: Size, side: int, long_edge: int, budget: int) -> int:
    edges = range(min(max(size), long_edge), 0, -1)
    counts = (_squares(_shrink(size, Fraction(edge, max(size)), round), side) for edge in edges)
    return next(count for count in counts if count <= budget)


def _crops(size: Size, small: int, divisor: Fraction, per_tile: int) -> int:
    if max(size) <= small:
        return per_tile
    # The published formula has no lower bound, and would cut a thin strip into thousands of tiles.
    return per_tile * _squares(size, floor(max(min(size), small) / divisor))


def _grid(size: Size, side: int, most: int, per_tile: int, markers: int) -> int:
    def scale(columns: int, rows: int) -> float:
        return min(1, columns * side / size[0], rows * side / size[1])

    grids = [(columns, rows) for columns in range(1, most + 1) for rows in range(1, most // columns + 1)]
    _, tiles = min((-scale(columns, rows), columns * rows) for columns, rows in grids)
    # The whole image is always sent as one tile. In a grid, a separator follows each tile.
    return markers + per_tile + (tiles * (per_tile + 1) if tiles > 1 else 0)


def _shrink(size: Size, scale: Fraction, to_pixels: Callable[[Fraction], int]) -> Size:
    if scale >= 1:
        return size
    return max(1, to_pixels(size[0] * scale)), max(1, to_pixels(size[1] * scale))


def _squares(size: Size, side: int) -> int:
    return ceil(size[0] / side) * ceil(size[1] / side)
