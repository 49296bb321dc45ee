import ast
import html
import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import texts
from tokviz.unicode.edits import replaced
from tokviz.unicode.escapes import Notation, as_json, as_python, decodings, escapes, layers, unescape

_PARTS = [*"\\xuU{}%&#;+<>0189aAdDfFn\"' ", "\\x", "\\u", "U+", "&#", "&#x", "d83e", "110000", "ffff", "amp"]
nearly_escapes = st.lists(st.sampled_from(_PARTS), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("escaped", "meant"),
    [
        (r"a\nb\t\"\/", 'a\nb\t"/'),
        (r"\xf0\x9f\xa6\x8a", "🦊"),
        (r"caf\303\251", "café"),
        (r"\ud83e\udd8a \U0001F98A \u{1f98a}", "🦊 🦊 🦊"),
        ("%F0%9F%A6%8A%20", "🦊 "),
        ("&eacute;&#233;&#xE9;&#27;&#151;", "ééé\x1b—"),
        ("U+0065 U+0301, <U+200B>", "e\u0301, \u200b"),
        (r"total='10\xa0EUR'", "total='10\xa0EUR'"),
        (r"caf\xe9 caf\351 caf%E9 \xc3\xa9\xa0", "café café café é\xa0"),
        (r"b'caf\xe9 \xc3\xa9' 'caf\xe9'", "b'caf\udce9 é' 'café'"),
        (r"\xe4\xb8\xad\xe6 \xf0\x9f\xa6", "中\udce6 \udcf0\udc9f\udca6"),
        (r'"Q:\nWhat?\nC:\nParis\fnext"', '"Q:\nWhat?\nC:\nParis\fnext"'),
        (r'"C:\\new\\temp\n"', '"C:\\new\\temp\n"'),
        (r"C:\Users\Ren\u00e9e\new.txt\nNext", "C:\\Users\\Renée\\new.txt\nNext"),
        (r"\ud83e!", "\ud83e!"),
    ],
)
def test_each_notation(escaped, meant):
    assert unescape(escaped) == meant


@pytest.mark.parametrize(
    "text",
    [
        "%02d %DATE% '%2024%' i%10, n%60 == 0",
        "invalid character U+00A0",
        "100% sure",
        "AT&T; R&D",
        "?a=1&copy=2",
        r"\d+\s",
        "U+110000",
        r"\UFFFFFFFF",
        "CPU+1000 more",
    ],
)
def test_what_only_resembles_an_escape_stays(text):
    assert layers(text) == [text]


def test_doubled_escaping_comes_off_a_layer_at_a_time():
    assert layers(r"\\u00e9 &amp;lt;") == [r"\\u00e9 &amp;lt;", r"\u00e9 &lt;", "é <"]


def test_one_notation_can_be_decoded_alone():
    assert unescape(r"a\nb%20c", [Notation.PERCENT]) == r"a\nb c"


@pytest.mark.parametrize(
    "path",
    [
        r"C:\new\temp\app.log",
        r'"d:\Program Files (x86)\new folder\a.txt"',
        r"Z:\reports\2024\001\x64",
        r"\\nas\backup\today",
        r"..\new",
        r"%APPDATA%\npm",
        r"src\new\test.py",
        r"src\main\resources",
        r"(node_modules\react\next.js:10:5)",
        r"bin\release\net8.0 to out\temp",
        r"$env:TEMP\new",
        r"data\2024\01",
        r"$\nu = \frac{a}{b} \times c$",
        r"CORP\bob",
        r"\theta\pi",
        r"r'\new'",
    ],
)
def test_a_path_stays_whole_and_the_other_reading_is_offered(path):
    assert unescape(rf"{path}: caf\u00e9\tnow") == f"{path}: café\tnow"
    texts, likeliest, rivals = decodings(rf"{path}: caf\xe9")
    assert (texts[likeliest], rivals) == (f"{path}: café", ["with paths decoded too"])
    assert texts[rivals[0]].count("\\") < path.count("\\")


_LOOKALIKES = [
    "Ã©",
    "\xa0",
    "C:\\new",
    "C:\n",
    "%20",
    "&amp;",
    "U+0041",
    "\\",
    "'",
    '"',
    "b'",
    "\ud83e",
    "\\u00e9",
]


@settings(max_examples=500)
@given(st.lists(texts | nearly_escapes | st.sampled_from(_LOOKALIKES), max_size=4).map("".join))
def test_any_string_is_among_the_readings_of_its_literal(text):
    for literal in (repr(text), ascii(text), json.dumps(text), json.dumps(text, ensure_ascii=False)):
        assert text in decodings(literal).texts.values()
        assert text in decodings(f"{literal}\r\n").texts.values()
        assert unescape(literal)[0] == unescape(literal)[-1] == literal[0]


@pytest.mark.parametrize(
    ("text", "likeliest", "rivals"),
    [
        (r"'caf\xc3\xa9'", "café", ["cafÃ©"]),
        (r"x='caf\xc3\xa9'", "x='café'", ["x='cafÃ©'"]),
        (r'"print(\"a\\nb\")"', r'print("a\nb")', []),
        (r'{"a": "\"\u00e9\""}', '{"a": ""é""}', [r'{"a": "\"é\""}']),
        (r'm="{\"a\": \"\\u00e9\"}"', 'm="{"a": "é"}"', []),
        (r"CORP\nancy", "CORP\nancy", [r"CORP\nancy"]),
        ('"Hello"', None, []),
    ],
)
def test_the_likeliest_reading_and_its_rivals(text, likeliest, rivals):
    texts, label, others = decodings(text)
    assert (texts.get(label), [texts[other] for other in others]) == (likeliest, rivals)


def backslashes(text):
    return (one[:3] for one in escapes(text, in_paths=True) if one.notation is Notation.BACKSLASH)


@given(texts | nearly_escapes)
def test_escapes_round_trip(text):
    assert ast.literal_eval(as_python(text)) == json.loads(as_json(text)) == text
    for escaped in (as_python(text), as_json(text), repr(text.encode())[1:]):
        assert escaped.isascii()
        assert replaced(escaped[1:-1], backslashes(escaped[1:-1])) == text
    assert unescape(quote(text)) == text
    assert unescape(html.escape(text), [Notation.ENTITY]) == text


@settings(max_examples=300)
@given(nearly_escapes)
def test_decoding_anything_ends_and_only_shortens(text):
    lengths = [len(layer) for layer in layers(text)]
    assert lengths == sorted(set(lengths), reverse=True)
