"""Tables as people and spreadsheets save them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import texts
from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.files import Choices, Upload, open_table, read_lines

HEADER = ["key", "en", "de"]
BODY = [["007", "Hello, world", "Hallo; Welt"], ["NA", 'Say "yes"', "Grüße"], ["1.50", "two\nlines", "a|b"]]


def read(data, name="file.csv", **choices):
    table = open_table(Upload(name, data.encode() if isinstance(data, str) else data), Choices(**choices))
    return [list(table.columns), *(list(row.cells) for row in table.rows())]


def saved(rows=(HEADER, *BODY), **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


ABOVE = {
    "nothing": [],
    "empty rows": [[], ["", "", ""]],
    "a title": [["Our strings"]],
    "a padded title": [["Our strings", "", ""], ["", "", ""]],
    "a title with a comma": [["Strings, March"], []],
    "metadata": [["Exported by", "the app", ""], ["Version", "3", ""], []],
    "a labelled date": [["Exported:", "2031-03-14"]],
}


@pytest.mark.parametrize("above", ABOVE.values(), ids=ABOVE)
@pytest.mark.parametrize("separator", ",;\t|")
def test_titles_separators_quoting_and_line_ends_change_nothing(above, separator):
    rows = [*above, HEADER, BODY[0], ["", "", ""], *BODY[1:], []]
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        for end, mark in (("\n", ""), ("\r\n", "\ufeff"), ("\r\r\n", "")):
            assert read(mark + saved(rows, delimiter=separator, quoting=quoting, lineterminator=end)) == [
                HEADER,
                *BODY,
            ]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("sep=;\na,b;c\n1,2;3\n", [["a,b", "c"], ["1,2", "3"]]),
        ("a,b\r1,2\r", [["a", "b"], ["1", "2"]]),
        ("a,b,\n1,2,\n", [["a", "b"], ["1", "2"]]),
        ("a,b,c\n1,2,3\n4,5\n", [["a", "b", "c"], ["1", "2", "3"], ["4", "5", ""]]),
        ('a, b\n1, "x, y"\n2,"z, w"\n', [["a", "b"], ["1", "x, y"], ["2", "z, w"]]),
        ("a,b\n1, x \n", [["a", "b"], ["1", " x "]]),
        (",text\n0,hi\n1,ho\n", [["Column 1", "text"], ["0", "hi"], ["1", "ho"]]),
        (" a ,a\n1,2\n", [["a", "a (2)"], ["1", "2"]]),
        ("name;price, EUR\ntea;1,50\n", [["name", "price, EUR"], ["tea", "1,50"]]),
        ("id,tags\n1,a;b\n2,c;d\n", [["id", "tags"], ["1", "a;b"], ["2", "c;d"]]),
        ("Strings, March\na;b\n1;2\n", [["a", "b"], ["1", "2"]]),
        ("# made on Monday, by hand\na,b,c\n1,2,3\n", [["a", "b", "c"], ["1", "2", "3"]]),
        ("Title,,\nkey,en,de\na,,\nb,,\nc,,\n", [HEADER, ["a", "", ""], ["b", "", ""], ["c", "", ""]]),
        ("```csv\na,b\n1,2\n```\n", [["a", "b"], ["1", "2"]]),
        ("a,b\n", [["a", "b"]]),
        # Tabs, with quotation marks that are part of the text.
        ('a\tb\n"Hi," she said\t"x"\n', [["a", "b"], ['"Hi," she said', '"x"']]),
        ('a\tb\n1\t"Open\n2\tshut"\n', [["a", "b"], ["1", '"Open'], ["2", 'shut"']]),
        ('a\tb\n1\t"two\nlines"\n2\t5" nail\n', [["a", "b"], ["1", "two\nlines"], ["2", '5" nail']]),
        # One column.
        ("text\nHello, world\nBye, moon\n", [["text"], ["Hello, world"], ["Bye, moon"]]),
        ("text\nplain\n1,000 cats\na;b\n", [["text"], ["plain"], ["1,000 cats"], ["a;b"]]),
        ('text\n"Hello, world"\n"two\nlines"\n', [["text"], ["Hello, world"], ["two\nlines"]]),
        ('text\n"Hi" she said\n', [["text"], ['"Hi" she said']]),
        ("Our support tickets\n\ntext\nHello there.\n", [["text"], ["Hello there."]]),
        ("text\n\nhello\nworld\n", [["text"], ["hello"], ["world"]]),
    ],
)
def test_ordinary_files(data, expected):
    assert read(data) == expected


def test_a_stray_mark_far_down_a_tsv_and_a_very_long_cell():
    rows = read("a\tb\n" + "1\t2\n" * 3000 + '"3\t' + "x" * 200_000 + "\n5\t6\n")
    assert rows[-2:] == [['"3', "x" * 200_000], ["5", "6"]]


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_saves_comes_back(rows, separator):
    body = [[f"k{index}", *row] for index, row in enumerate(rows)]
    assert read(saved([HEADER, *body], delimiter=separator)) == [HEADER, *body]


def test_rows_are_numbered_as_in_a_spreadsheet_and_columns_found_in_any_case():
    table = open_table(Upload("a.csv", b'sep=,\nTitle\nKey,My  Text\n1,"a\nb"\n\n2,c\n'))
    assert [row.number for row in table.rows()] == [3, 5]
    assert table.column(" my text ") == 1
    assert table.chosen == Choices("utf-8", None, ",", 2, True)


def test_every_choice_can_be_overruled():
    assert read("a,b\n1,2\n", separator="") == [["a,b"], ["1,2"]]
    assert read("a:b\n1:2\n", separator=":") == [["a", "b"], ["1", "2"]]
    assert read("a,b\n1,2\n", header_row=0) == [["Column 1", "Column 2"], ["a", "b"], ["1", "2"]]
    assert read("a,b\nc,d\n1,2\n", header_row=2) == [["c", "d"], ["1", "2"]]
    assert read('a,b\n"1",2\n', quotes=False) == [["a", "b"], ['"1"', "2"]]
    for encoding in ("cp1252", "utf-16"):
        assert read(saved().encode(encoding), encoding=encoding) == [HEADER, *BODY]


@pytest.mark.parametrize(
    ("data", "choices", "message"),
    [
        ("", {}, "is empty"),
        ("a,b\n1,2\n3,4,5\n", {}, "Row 3 of file.csv has 3 cells, but the header has 2"),
        ('a,b\n1,2\n3,"open\n4,5\n', {}, "Row 3 of file.csv has a cell that opens with a quotation mark"),
        (b"a,b\n" + b"1,2\n" * 5000 + b"3,caf\xe9\n", {}, "not UTF-8: byte 0xE9 at offset 20,009"),
        ("a,b\n".encode("utf-16"), {}, "not UTF-8.*choose its encoding"),
        ("a,b\n".encode("utf-16-le"), {}, "not UTF-8.*choose its encoding"),
        ("a,b\n", {"encoding": "rot13"}, "no text encoding called “rot13”"),
        ("a,b\n", {"header_row": 9}, "Row 9 of file.csv is empty"),
        ("a,b\n", {"separator": "ab"}, "cannot separate cells"),
        (b"PK\x03\x04 cut short", {}, "is damaged"),
    ],
    ids=range(10),
)
def test_refusals_name_the_cause(data, choices, message):
    with pytest.raises(InputError, match=message):
        read(data, **choices)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(LimitError, match="100 MB"):
        open_table(tmp_path / "big.csv")


def test_gzip_and_parquet_are_read_and_other_packings_refused_as_such():
    assert read(gzip.compress(b'{"text": "a"}'), "a.jsonl.gz") == [["text"], ["a"]]
    pandas.DataFrame({"text": ["a"]}).to_parquet(out := io.BytesIO())
    assert read(out.getvalue(), "a.parquet") == [["text"], ["a"]]
    for pack in (bz2.compress, lzma.compress):
        with pytest.raises(InputError, match="is compressed"):
            read(pack(b'{"text": "a"}'), "a.jsonl.xz")
    with pytest.raises(InputError, match="is a PDF"):
        read(b"%PDF-1.7\n", "a.pdf")


def test_a_message_names_no_flag_but_the_error_knows_it():
    with pytest.raises(InputError) as refusal:
        read("a,b\n".encode("utf-16"))
    assert refusal.value.flags == ("--encoding",) and "--" not in str(refusal.value)


@pytest.mark.parametrize(
    ("data", "doubted"),
    [
        ("Where is my order now\nThanks\n", True),
        ("Thank you!,a\nHello,b\n", True),
        ("私の注文はどこですか\nありがとう\n", True),
        ("17,hello\n18,bye\n", True),
        ("hello,en\nhallo,de\nbye,en\n", True),
        ("No.,Date of last update,Text\n1,2031-03-14,Hello there.\n", False),
        ("English;Chinese (Traditional, Hong Kong SAR);インドネシア語\na;b;c\n", False),
        ("text,lang\nhello,en\ntext,lang\nbye,en\n", False),
    ],
)
def test_a_header_that_reads_like_data_is_doubted_until_it_is_chosen(data, doubted):
    upload = Upload("a.csv", data.encode())
    assert bool(open_table(upload).warning) is doubted
    assert not any(open_table(upload, Choices(header_row=row)).warning for row in (0, 1))


def test_json_lines_and_arrays():
    records = [dict(zip(HEADER, row, strict=True)) for row in BODY]
    lines = "\ufeff// exported\r\n" + "\r\n\r\n".join(map(json.dumps, records))
    assert read(lines, "a.jsonl") == [HEADER, *BODY]
    assert read("\n".join(map(json.dumps, records)), "The input") == [HEADER, *BODY]
    for indent in (None, 2):
        assert read(json.dumps(records, indent=indent), "a.json") == [HEADER, *BODY]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("length", [2, 30])
def test_json_that_is_one_object_gives_its_rows(indent, length):
    frame = pandas.DataFrame(
        {"id": range(length), "text": [f"Where is order {i}? " * 9 for i in range(length)]}
    )
    frame["label"] = "late"
    documents = [frame.to_json(orient=way, indent=indent) for way in ("columns", "split", "table")]
    wrapped = {"total": length, "tags": ["a"], "result": {"items": frame.to_dict("records")}}
    documents += [json.dumps(one, indent=indent) for one in (wrapped, frame.to_dict("list"))]
    documents.append("\n".join(json.dumps(one, indent=indent) for one in frame.to_dict("records")))  # as jq
    for document in documents:
        for name in ("a.json", "The input"):
            header, *body = read(document, name)
            assert [row[header.index("text")] for row in body] == list(frame["text"]), document


def test_an_object_of_many_strings_gives_a_row_for_each_and_a_record_stays_one():
    strings = {f"page{i}": {f"title{i}": f"Title {i}"} for i in range(21)}
    assert read(json.dumps(strings), "en.json")[1:] == [
        [f"page{i}.title{i}", f"Title {i}"] for i in range(21)
    ]
    assert read('{\n"id": 7,\n"text": "Hi"\n}', "a.json") == [["id", "text"], ["7", "Hi"]]
    chat = '[{"role": "user", "content": "Hi"}]'
    assert read(f'{{"messages": {chat}}}', "a.jsonl") == [["messages"], [chat]]
    with pytest.raises(InputError, match=r"Line 4 of a\.json is not JSON"):
        read('\n{\n"id": 7\n"text": "Hi"\n}', "a.json")


def test_json_keys_may_come_late_nest_and_differ_in_case():
    data = '{"Text": "a", "n": 1.50}\n{"text": null, "n": 7, "meta": {"lang": "de"}}\n'
    assert read(data, "a.jsonl") == [["Text", "n", "meta.lang"], ["a", "1.50", ""], ["", "7", "de"]]
    with pytest.raises(InputError, match=r"Line 3 of a\.jsonl is not JSON"):
        read(data + '{"text": }', "a.jsonl")
    with pytest.raises(InputError, match="too deep"):
        read('{"a":' * 100_000, "a.jsonl")


def test_lines_keep_blanks_and_break_only_at_line_ends():
    data = "\ufeffa\u2028b\r\n\r\nc\x0cd\re\n".encode()
    assert list(read_lines(Upload("a.txt", data))) == ["a\u2028b", "", "c\x0cd", "e"]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl"])
def test_damaged_files_raise_only_our_errors(name):
    chance = random.Random(name)
    clean = {
        "a.csv": saved().encode(),
        "a.tsv": saved(delimiter="\t").encode(),
        "a.jsonl": b'{"a": [1, {"b": 2e3}], "c": {"d": "\\ud800"}}\n["x"]\n"y"\n',
    }[name]
    outcomes = set()
    for _ in range(300):
        data = bytearray(clean)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(data) + 1)
            data[at : at + chance.choice([0, 1, 1, 30])] = [chance.choice(b'",;\t\r\n\0 []{}:e\xff')]
        try:
            header, *body = read(bytes(data), name, header_row=chance.choice([None, None, 0, 2]))
            assert header and all(len(row) == len(header) for row in body)
            outcomes.add("read")
        except TokvizError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
