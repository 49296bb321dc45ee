import base64
import io
import struct
import warnings
import zlib

import pytest
from PIL import Image

from tokviz.chat.images import Size, image_rule, image_size
from tokviz.errors import InputError


def tokens(model: str, size: Size | None, detail: str = "") -> int | None:
    rule = image_rule(model)
    assert rule is not None
    return rule.tokens(size, detail)


def picture(file_format: str, size: Size = (37, 21)) -> bytes:
    file = io.BytesIO()
    Image.linear_gradient("L").resize(size).save(file, file_format)
    return file.getvalue()


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


@pytest.mark.parametrize(
    ("model", "size", "detail", "expected"),
    [
        ("gpt-4o", (1024, 1024), "high", 765),
        ("gpt-4o", (2048, 4096), "high", 1105),
        ("gpt-4o", (4096, 8192), "low", 85),
        ("gpt-6-astra", (1024, 1024), "high", 1229),
        ("gpt-6-astra", (2048, 2048), "high", 3000),
        ("gpt-6-astra", (4096, 512), "high", 2458),
        ("o4-mini", (1800, 2400), "high", 2498),  # the example's 1,452 patches, times 1.72
        ("gemini-2.5-flash", (384, 384), "", 258),
        ("gemini-2.5-flash", (960, 540), "", 6 * 258),
    ],
)
def test_worked_examples_of_openai_and_google(model: str, size: Size, detail: str, expected: int) -> None:
    assert tokens(model, size, detail) == expected


@pytest.mark.parametrize(
    ("size", "standard", "high_resolution"),
    [
        ((200, 200), 64, 64),
        ((1000, 1000), 1296, 1296),
        ((1092, 1092), 1521, 1521),
        ((1920, 1080), 1560, 2691),
        ((2000, 1500), 1564, 3888),
        ((3840, 2160), 1560, 4784),
        ((1075, 1520), 33 * 47, 2145),  # padded to 924 by 1316
    ],
)
def test_worked_examples_of_anthropic(size: Size, standard: int, high_resolution: int) -> None:
    assert tokens("claude-haiku-4-5", size) == standard
    assert tokens("claude-opus-4-7", size) == high_resolution


def test_a_small_image_is_not_enlarged() -> None:
    assert tokens("gpt-4o-mini", (1, 1), "auto") == 8500


def test_a_whole_product_is_not_rounded_up() -> None:
    assert tokens("gpt-4.1-mini", (15 * 32, 10 * 32)) == 243


@pytest.mark.parametrize(
    ("model", "low", "high", "auto"),
    [("gpt-5.2", 4916, 4916, 4916), ("gpt-5.4", 4916, 3000, 3000), ("gpt-5.5", 308, 3000, 12000)],
)
def test_detail_differs_by_model(model: str, low: int, high: int, auto: int) -> None:
    counts = [tokens(model, (4096, 4096), detail) for detail in ("low", "high", "auto", "ultra_high")]
    assert counts == [low, high, auto, auto]


def test_only_fixed_counts_need_no_size() -> None:
    details = ("low", "medium", "high", "ultra_high", "", "original")
    assert [tokens("gemini-3.5-flash", None, one) for one in details] == [280, 560, 1120, 2240, 1120, 1120]
    assert [tokens("gpt-4o", None, one) for one in ("low", "high")] == [85, None]
    assert tokens("gpt-5.5", None, "low") is None
    assert tokens("claude-5", None) is None


@pytest.mark.parametrize(("size", "expected"), [((336, 336), 147), ((337, 336), 437), ((5000, 5000), 2467)])
def test_llama_4_adds_a_thumbnail_to_its_tiles(size: Size, expected: int) -> None:
    assert tokens("meta-llama/llama-4-maverick-17b-128e-instruct", size) == expected


@pytest.mark.parametrize("model", ["gpt-4o", "gpt-5-mini", "gpt-6", "claude-3", "gemini-2.5", "llama4"])
@pytest.mark.parametrize("size", [(1, 1), (1, 100_000), (100_000, 40), (100_000, 100_000)])
def test_any_shape_has_a_count(model: str, size: Size) -> None:
    assert (tokens(model, size, "high") or 0) > 0


@pytest.mark.parametrize(
    ("expected", "models"),
    [
        (1105, ["o200k", "gpt-4o-2024-08-06", "ft:gpt-4o:acme:image-tags:x1", "gpt-4.1", "gpt-4-turbo"]),
        (910, ["gpt-5", "gpt-5-2025-08-07", "gpt-5.1-codex"]),
        (975, ["o1", "o3-pro"]),
        (2448, ["openai/gpt-5.4-mini", "gpt-5.3-codex", "gpt-5.6-luna", "gpt-6.2-sol", "gpt-7"]),
        (1560, ["claude-3", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-opus-4-20250514"]),
        (2691, ["claude-4.7", "claude-5", "anthropic/claude-opus-4.8", "claude-fable-5-1", "claude-haiku-6"]),
        (258, ["gemini-1.5", "google/gemini-flash-1.5"]),
        (1548, ["gemini-2.5", "models/gemini-2.0-flash"]),
        (1120, ["gemini-3.5", "gemini-3-flash-preview", "gemini-4-argon", "gemini-flash-latest"]),
        (256, ["gemma3", "google/gemma-3-27b-it"]),
    ],
)
def test_names_lead_to_their_rule(expected: int, models: list[str]) -> None:
    assert {model: tokens(model, (1920, 1080)) for model in models} == dict.fromkeys(models, expected)


@pytest.mark.parametrize(
    "model",
    ["", "gpt-4", "gpt-4-1106-preview", "o3-mini", "gpt-4o-mini-tts", "gpt-oss", "claude-2.1", "gemma3:1b"],
)
def test_a_model_that_takes_no_images_has_no_rule(model: str) -> None:
    assert image_rule(model) is None


@pytest.mark.parametrize("file_format", ["PNG", "JPEG", "GIF", "WEBP"])
def test_size_is_read_from_any_spelling_of_base64(file_format: str) -> None:
    data = picture(file_format)
    for encoded in (
        encode(data),
        f"data:image/{file_format.lower()};base64,{encode(data)}",
        base64.urlsafe_b64encode(data).decode().rstrip("="),
        base64.encodebytes(data).decode().replace("\n", "\r\n"),
    ):
        assert image_size(encoded, "Image 1") == (37, 21)


@pytest.mark.parametrize("side", [10_000, 30_000])
def test_a_huge_image_is_measured_without_a_warning(side: int) -> None:
    png = picture("PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    huge = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    with warnings.catch_warnings(action="error"):
        assert image_size(encode(huge), "Image 1") == (side, side)


@pytest.mark.parametrize(
    ("encoded", "message"),
    [
        ("data:image/png;base64,iVBORw0KGgo...", "is not base64.*whole data"),
        ("iVBORw0KGgo…", "is not base64"),
        ("https://example.com/cat.png", "is not base64"),
        ("", "is not an image"),
        (encode(b"Only some text"), "is not an image.*Give a whole PNG"),
        (encode(picture("PNG")[:20]), "is not an image, or is damaged"),
        (encode(picture("BMP")), "is in a format that cannot be read. Convert it"),
        (encode(b"\0\0\0\x18ftypheic"), "is in a format that cannot be read"),
        (encode(b"GIF89a\1\0\1\0\0\0\0,\0\0\0\0\xff\xff\xff\xff\0\2"), "has too many pixels.*Scale it down"),
    ],
    ids=["dots", "ellipsis", "address", "empty", "text", "cut short", "bmp", "heic", "huge gif"],
)
def test_a_broken_image_is_explained(encoded: str, message: str) -> None:
    with pytest.raises(InputError, match=f"^Image 2 {message}"):
        image_size(encoded, "Image 2")
