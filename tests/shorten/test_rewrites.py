"""Each rewrite is read back by a parser that had no part in writing it."""

import csv
import io
import json
import re
import textwrap
from decimal import Decimal

import pytest
import toon_format
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from tests.support import texts
from tokviz.languages.corpus import declaration
from tokviz.shorten import suggest
from tokviz.shorten.prompt import Prompt
from tokviz.shorten.rewrites import RULES

JSON_RULES = ("minified-json", "toon", "yaml", "csv")


def rewritten(name, text):
    return RULES[name].apply(Prompt(text))


class Spelled(Decimal):
    def __new__(cls, spelling):
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


_TRICKY = [
    *(
        "",
        " a",
        "a ",
        "a  b",
        "no",
        "On",
        "null",
        "~",
        "1",
        "1e3",
        "0o7",
        "1_0",
        "12:30",
        "2026-12-30",
        ".inf",
    ),
    *(
        "- a",
        "a: b",
        "a:",
        "a #b",
        "#a",
        "*a",
        "&a",
        "!a",
        "<<",
        "=",
        "?",
        "[a]",
        "{a}",
        "a,b",
        'a"b',
        "a\\",
        "/",
    ),
    *(
        "a\nb",
        "a\r",
        "\n```\n",
        "\\u00e9",
        "é",
        "🦊",
        "\x85",
        "\u2028",
        "\ufeff",
        "\uffff",
        "\x7f",
        "\ud83e",
        "a|b",
    ),
]
strings = st.sampled_from(_TRICKY) | texts
numbers = st.sampled_from(
    [
        "0",
        "-0",
        "7",
        "-12",
        "1.10",
        "1.5",
        "0.0",
        "1e3",
        "1.0E+3",
        "2.5e-7",
        "9" * 30,
        "0.0000001",
        "-0.000001",
    ]
)
scalars = strings | numbers.map(Spelled) | st.sampled_from([True, False, None])
keys = st.sampled_from("abc") | strings
records = st.lists(
    st.permutations("abc").flatmap(lambda order: st.fixed_dictionaries(dict.fromkeys(order, scalars)))
)
values = st.recursive(
    scalars | records,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
documents = st.lists(values, min_size=1, max_size=3) | st.dictionaries(keys, values, min_size=1, max_size=3)


def dumped(value, ascii_only=True, indent=2):
    """With numbers as they are spelled."""
    text = json.dumps(
        value, ensure_ascii=ascii_only, indent=indent, default=lambda one: f"@@{one.spelling}@@"
    )
    return re.sub('"@@(.*?)@@"', r"\1", text).encode(errors="backslashreplace").decode()


def exactly(text):
    """Keys in order, with any that repeat, and numbers as they are spelled."""
    return json.loads(
        text, object_pairs_hook=lambda pairs: ("object", pairs), parse_int=list, parse_float=list
    )


def from_yaml(text):
    """By PyYAML, which reads YAML 1.1."""

    class Loader(yaml.SafeLoader):
        pass

    for kind in ("int", "float"):
        Loader.add_constructor(f"tag:yaml.org,2002:{kind}", lambda loader, node: Spelled(node.value))
    return dumped(yaml.load(text, Loader))


READERS = {
    "minified-json": str,
    "yaml": from_yaml,
    "toon": lambda text: dumped(toon_format.loads(text, parse_int=Spelled, parse_float=Spelled)),
}


@settings(max_examples=200)
@given(documents, st.booleans(), st.sampled_from([None, 2, "\t"]))
def test_a_lossless_rewrite_of_json_reads_back_as_the_same_data(value, ascii_only, indent):
    source = dumped(value, ascii_only, indent)
    assert not rewritten("minified-json", source).losses
    for name, read in READERS.items():
        text, losses = rewritten(name, source)
        if text != source and not losses:
            assert exactly(read(text)) == exactly(source), name
    if (text := rewritten("yaml", source).text) != source:
        assert YAML(typ="safe", pure=True).load(text) == json.loads(source)


@given(
    documents, st.sampled_from(["Data: {}\nThanks.", "Use\n```json\n{}\n```\nThanks.", "Use {} now. Thanks."])
)
def test_within_a_prompt_only_the_json_changes(value, frame):
    source = dumped({"data": value})
    before, after = frame.split("{}")
    assert rewritten("minified-json", before + source + after).text == (
        before + rewritten("minified-json", source).text + after
    )
    for name in ("yaml", "toon"):
        if (alone := rewritten(name, source).text) != source:
            text = rewritten(name, before + source + after).text
            (block,) = (token for token in MarkdownIt().parse(text) if token.type == "fence")
            assert (block.info, block.content) == (name, f"{alone}\n")
            assert text.startswith(before[:3]) and text.endswith("Thanks.")


@given(st.lists(st.fixed_dictionaries({"a": strings, "b c": strings}), min_size=2, max_size=4))
def test_csv_reads_back_as_the_same_cells(rows):
    text, losses = rewritten("csv", source := json.dumps(rows))
    if text != source:
        assert losses and list(csv.DictReader(io.StringIO(text, newline=""))) == rows


@pytest.mark.parametrize(
    ("name", "source", "loss"),
    [
        ("toon", '{"a": 1.10}', "numbers such as 1.10"),
        ("toon", '[{"a": 1, "b": 2}, {"b": 3, "a": 4}]', "order of keys"),
        ("yaml", '{"a": 1e3}', "numbers such as 1e3"),
        ("yaml", '{"a": 1}\n{"a": 2}\n', "one list"),
        ("csv", '{"users": [{"a": 1}, {"b": null}]}', "name of the list"),
    ],
)
def test_what_is_given_up_is_named(name, source, loss):
    assert loss in " ".join(rewritten(name, source).losses)


def test_the_usual_shapes():
    source = json.dumps(
        [{"id": 1, "name": "Zoë, Jr", "new": True}, {"id": 2, "name": "no", "new": None}], indent=2
    )
    assert {name: rewritten(name, source) for name in ("toon", "yaml", "minified-json")} == {
        "toon": ('[2]{id,name,new}:\n  1,"Zoë, Jr",true\n  2,no,null', ()),
        "yaml": ('- id: 1\n  name: Zoë, Jr\n  new: true\n- id: 2\n  name: "no"\n  new: null', ()),
        "minified-json": ('[{"id":1,"name":"Zoë, Jr","new":true},{"id":2,"name":"no","new":null}]', ()),
    }
    assert rewritten("csv", source).text == 'id,name,new\n1,"Zoë, Jr",true\n2,no,'


def test_a_repeated_key_is_kept_or_the_rewrite_is_not_made():
    source = '{"a": 1, "a": 2}'
    assert {rewritten(name, source).text for name in JSON_RULES} == {source, '{"a":1,"a":2}'}


@pytest.mark.parametrize(
    "text",
    [
        '{"a": {"b": [1, 2]}, "c": {"d": 1},}',
        '[\n  {"a": 1},\n  {"a": 2},\n  {"a":',
        '{"a": NaN, "b": {"c": 1}}',
        "[ " * 5_000 + "] " * 5_000,
        '{"a": ' * 50_000,
        "As shown in [1, 2] and [3, 4].",
        """print('got {"a": 1}')""",
        's = """\n{"a": 1}\n"""',
        '```python\nx = {\n    "a": 1\n}\n```',
    ],
    ids=range(9),
)
def test_what_is_no_whole_json_gets_only_the_other_rewrites(load, text):
    found = suggest(f"Read   this\u200b:\n{text}", {"byt5": load("byt5")})
    assert {rewrite.name for rewrite in found.rewrites} == {"blank-space", "hidden-characters"}


def test_json_after_broken_json_is_found():
    broken = 'Like {"name": <name>} or {"a": [\n\nHere: '
    assert rewritten("minified-json", broken + '{"a": 1}').text == broken + '{"a":1}'


def test_json_in_code_is_not_made_another_format():
    assert rewritten("yaml", code := 'send({"a": 1, "b": 2})').text == code
    assert "```yaml" in rewritten("yaml", 'Please return the names (as JSON): {"a": 1, "b": 2}').text


cells = st.sampled_from(["", "a", "a  b", "a\\|  b", "a\\", "`x  y`", "- a", "#", "**é**", "1.", "\xa0"])
pads = st.sampled_from(["", " ", "    ", "\t"])


@st.composite
def markdown_tables(draw):
    width, edge = draw(st.integers(1, 3)), draw(st.sampled_from(["|", ""]))

    def row(contents):
        return edge + "|".join(draw(pads) + draw(contents) + draw(pads) for _ in range(width)) + edge

    rules = st.sampled_from(["---", ":---", "-----:", ":-:"])
    lines = [row(cells), row(rules), *(row(cells) for _ in range(draw(st.integers(0, 3))))]
    before, after = (
        draw(st.sampled_from(["", "Text  here", "```", "# a  |  b", "    x  |  y"])) for _ in "ab"
    )
    return draw(st.sampled_from(["\n", "\r\n"])).join([before, "", *lines, after])


@settings(max_examples=300)
@given(markdown_tables())
def test_a_table_without_its_padding_renders_the_same(text):
    markdown = MarkdownIt().enable("table")
    assert markdown.render(rewritten("markdown-tables", text).text) == markdown.render(text)


def test_padding_goes():
    assert rewritten("markdown-tables", "| a   | b   |\n|:----|-----|\n| 1   |     |\n") == (
        "| a | b |\n|:-|-|\n| 1 | |\n",
        (),
    )


CODE = 'def mean(values):\n    label = "a   b"\n    if not values:\n        return None\n    return 1\n'


@pytest.mark.parametrize(
    "text", [CODE, f"```\n{CODE}a   b  \n\n\n\n```", '{"a": "b   c\\n", "d": "<p>e</p>"}']
)
@pytest.mark.parametrize("name", ["blank-space", "joined-lines", "html-text", "markdown-tables"])
def test_code_keeps_its_indentation_and_strings_their_spaces(name, text):
    assert rewritten(name, text).text == text


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("blank-space", "a   b \r\n \r\n\r\n  c\td  don't  isn't\r\n", "a b\n\n  c\td don't isn't\n"),
        (
            "joined-lines",
            "An eﬃcient inter-\r\nnational work\xad\nﬂow",
            "An efficient international workflow",
        ),
        ("joined-lines", "state-of-\nthe-art anti-\nEU", "state-of-the-art anti-EU"),
        ("joined-lines", "A well-known and well-\nknown", "A well-known and well-known"),
        (
            "joined-lines",
            "人人生而自由，在尊严和权\n利上一律平等。",
            "人人生而自由，在尊严和权利上一律平等。",
        ),
        (
            "html-text",
            "Sum up:\n<div>\n<p>a &amp; <b>b</b></p><script>x()</script>\n</div>\nEnd",
            "Sum up:\na & b\nEnd",
        ),
        ("hidden-characters", "pay\u200bpal \x1b[1mco\xadop 👩\u200d🚀", "paypal coop 👩\u200d🚀"),
        ("joined-lines", "die Ein-\nund Ausfuhr 2010-\n2015", "die Ein- und Ausfuhr 2010-2015"),
        ("joined-lines", "a learn-\ning rate with p < 0.05", "a learning rate with p < 0.05"),
        (
            "joined-lines",
            "Das ist hier eine neue\nVerordnung für alle die\nLeute.",
            "Das ist hier eine neue Verordnung für alle die Leute.",
        ),
        ("joined-lines", "ﺍﻟﻠﻐﺔ ⽇本", "اللغة 日本"),
        ("html-text", "<p>10<sup>3</sup> for <del>$2</del> $1</p>", "10^3 for ~~$2~~ $1"),
        ("html-text", "<doc><b>a </b>b<br>c</doc> if a<b and c>d", "<doc>a b\nc</doc> if a<b and c>d"),
        ("html-text", "<body>Hi <i>you</i></body><label>x</label>", "<body>Hi you</body><label>x</label>"),
        ("html-text", "<!DOCTYPE html>\n<html><head><title>T</title></head><body>a</body></html>", "T\n\na"),
        ("margin", "    if a:\n        b", "if a:\n    b"),
        ("mojibake", "cafÃ©", "café"),
        ("nfc", "cafe\u0301", "café"),
    ],
)
def test_a_rewrite_of_any_text_says_what_it_gives_up(name, text, expected):
    result = rewritten(name, text)
    assert (result.text, bool(result.losses)) == (expected, True)


@pytest.mark.parametrize("language", ["English", "Russian", "Hindi"])
def test_wrapped_paragraphs_are_mostly_whole_again(language):
    corpus = declaration()
    paragraphs = [one for one in corpus.text(corpus.find(language).code).splitlines() if len(one) > 200]
    wrapped = "\n\n".join(textwrap.fill(one, 72, break_on_hyphens=False) for one in paragraphs)
    joined = rewritten("joined-lines", wrapped).text
    assert joined.split() == wrapped.split()
    assert len(set(joined.split("\n\n")) & set(paragraphs)) >= 0.9 * len(paragraphs) > 0


@pytest.mark.parametrize(
    "text",
    [
        "Things that we still need to buy:\n- milk and a few eggs for the cake\n- bread\n1. call the bank",
        "2026-12-30 10:00 server started on the usual port\n2026-12-30 10:01 connection was closed",
        "from collections import defaultdict\nfrom itertools import chain\nimport os",
        "name,city,country of residence\nana,Lima,Peru in South America",
        "Dear Ms Okafor, thank you for writing.\nWe will answer within two days.\nRegards",
        "select id, name from users\nwhere active is true -- only live ones\norder by name",
        "git clone the repository somewhere\ncd somewhere\npip install the requirements",
    ],
    ids=range(7),
)
def test_lines_that_were_meant_stay(text):
    assert rewritten("joined-lines", text).text == text


_PARTS = [
    *'{}[]",:\\|-`<> \n',
    "```",
    '"a"',
    "1",
    "<p>",
    "</p>",
    "<br>",
    "a-\nb",
    "  ",
    "\r\n",
    " word and word",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(_PARTS) | texts, max_size=30).map("".join))
def test_only_what_saves_is_offered_with_its_true_count(load, text):
    tokenizers = {name: load(name) for name in ("llama3", "mistral-7b")}
    before, rewrites = suggest(text, tokenizers, bos_eos=True)
    for version, counts in [(text, before), *((one.text, one.counts) for one in rewrites)]:
        assert counts == {name: one.encode(version, bos_eos=True).count for name, one in tokenizers.items()}
    for rewrite in rewrites:
        savings = [before[name] - count for name, count in rewrite.counts.items()]
        assert min(savings) >= 0 < max(savings)
