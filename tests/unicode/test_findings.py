from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import texts
from tokviz.unicode.cleaning import USUAL_FIXES, clean
from tokviz.unicode.findings import Oddity, find, review
from tokviz.unicode.gallery import gallery


def tags(text):
    return "".join(chr(0xE0000 + ord(char)) for char in text)


def selectors(text):
    return "".join(chr(0xFE00 + byte if byte < 16 else 0xE0100 + byte - 16) for byte in text.encode())


ORDINARY = {
    "Persian": "می\u200cخواهم کتاب\u200cها را بخوانم",
    "Arabic joiner": "سنة ١٤٤٥ هـ\u200d.",
    "Hindi": "क्\u200dष और क्\u200cष",
    "Sinhala": "ශ්\u200dරී ලංකා",
    "Malayalam": "അവന്\u200d വന്നു",
    "Khmer": "ខ្ញុំ\u200bស្រឡាញ់\u200b 2024\u200bភាសា",
    "Thai": "สวัสดี\u200bครับ",
    "Burmese": "မြန်မာ\u200bစာ",
    "Mongolian": "ᠮᠣᠩᠭᠣᠯ\u180eᠠ\u202fᠤᠨ ᠭ\u180b",
    "Tibetan": "\u0f67\u0f90\u0fb5\u0fa8\u0fb3\u0fba\u0fbc",
    "emoji": "👨\u200d👩\u200d👧 ❤\ufe0f\u200d🔥 🏳\ufe0f\u200d🌈 👩🏽\u200d🚀 ☺\ufe0e 🙂\u200d↔\ufe0f",
    "flags": f"🇰🇪🇧🇷 🏴{tags('gbsct')}\U000e007f 🏴{tags('ustx')}\U000e007f",
    "keycaps": "1\ufe0f\u20e3 #\ufe0f\u20e3",
    "French": "«\u00a0Quoi\u202f?\u00a0» dit-il\u00a0: 10\u202f000\u00a0€, à l’été",
    "Japanese": "私はiPhoneでTシャツを\u3000買った。葛\U000e0100城",
    "Russian": "Купил iPhone и Wi-Fi-роутер, пришла SMSка от Googleа в XIXв.",
    "units": "5 µm, 5 μm, 10 kΩ, 3 μmol, ΔT, TNFα, NF-κB, hν, 20 °C, 5 Å",
    "Sango": "Â zo ayeke na Â kodoro",
    "Ewe": "ɖe gbeƒã be",
    "Portuguese": "IRMÃ MAÇÃ não",
    "Closing marks": "PÅ… „TÄMÄ“ Å’s groß“ «café\u00a0» está»… NESCAFÉ®",
    "Hebrew": "\u2067שלום\u2069 abc\u200f בְּרֵאשִׁ֖ית",
    "Braille": "⠓⠊\u2800⠞⠕",
    "code": "if a[i] <b> x[CLS_ID] < y:\n\treturn <s>",
}

STRANGE = [
    ("pay\u200bpal", "invisible", 3, 4, "ZERO WIDTH SPACE", "paypal"),
    ("a\u200d\u200db", "invisible", 1, 3, "JOINER × 2", "ab"),
    ("a\ufeffb", "invisible", 1, 2, "U+FEFF", "ab"),
    ("a\u3164", "invisible", 1, 2, "HANGUL FILLER", "a"),
    ("a\ufe0f", "invisible", 1, 2, "SELECTOR-16", "a"),
    ("❤\ufe0f\ufe0f", "invisible", 2, 3, "SELECTOR-16", "❤\ufe0f"),
    ("a\x00b", "control", 1, 2, "NULL", "ab"),
    ("a\x0cb", "control", 1, 2, "FORM FEED", "a\nb"),
    ("\x1b[1;31mred", "terminal_code", 0, 7, "colour", "red"),
    ("\x1b]0;title\x07x", "terminal_code", 0, 10, "command", "x"),
    ("\x1bError: disk full", "terminal_code", 0, 1, "would start a command", "Error: disk full"),
    ("\x1b[INFO] up", "terminal_code", 0, 1, "would start a command", "[INFO] up"),
    ("\x1b7 items", "terminal_code", 0, 1, "would start a command", "7 items"),
    ("\x1b[KHello", "terminal_code", 0, 3, "command", "Hello"),
    ("red\x1b[3", "terminal_code", 3, 6, "command", "red"),
    ("at аррӏе.com", "look_alike", 3, 8, "“apple”", "at аррӏе.com"),
    *(
        (damaged := word.encode().decode("cp1252"), "mojibake", 0, len(damaged), word, word)
        for word in ("ålesund", "på", "kişi", "Činnost", "FRÅN", "swobodę", "của")
    ),
    ("a\u202etxt.exe", "bidi", 1, 2, "RIGHT-TO-LEFT OVERRIDE", "atxt.exe"),
    ("שלום \u2066x", "bidi", 5, 6, "ISOLATE", "שלום x"),
    (f"Hello{tags('secret')}", "hidden_text", 5, 11, "“secret”", "Hello"),
    (f"🏴{tags('secret')}\U000e007f", "hidden_text", 1, 8, "“secret”", "🏴"),
    (f"🙂{selectors('né')}", "hidden_text", 1, 4, "“né”", "🙂"),
    (f"❤\ufe0f{selectors('hi')}", "hidden_text", 2, 4, "“hi”", "❤\ufe0f"),
    (f"猫{selectors('hi')}", "hidden_text", 1, 3, "“hi”", "猫"),
    ("at p\u0430yp\u0430l.com", "look_alike", 3, 9, "U+0430", "at paypal.com"),
    ("G\u03bf\u03bfgle", "look_alike", 0, 6, "Greek", "Google"),
    ("\u0440\u0430\u0443\u0440\u0430l", "look_alike", 0, 6, "Cyrillic", "paypal"),
    ("Visit Googl\u0435 now", "look_alike", 6, 12, "U+0435", "Visit Google now"),
    ("Это M\u043eсква", "look_alike", 4, 10, "Latin M", "Это Москва"),
    ("p\u0430ssw\u043erд", "look_alike", 0, 8, "Cyrillic", "p\u0430ssw\u043erд"),
    ("un cafÃ© noir", "mojibake", 3, 8, "“café”", "un café noir"),
    ("voilÃ  tout", "mojibake", 0, 11, "voilà", "voilà tout"),
    ("Gr√∂√üe", "mojibake", 0, 7, "Größe", "Größe"),
    ("猫 itâ€™s", "mojibake", 2, 8, "it’s", "猫 it’s"),
    *(
        (
            damaged := "Привет мир".encode().decode(page),
            "mojibake",
            0,
            len(damaged),
            "Привет мир",
            "Привет мир",
        )
        for page in ("latin-1", "cp1251", "cp437")
    ),
    ("é".encode().decode("cp1252").encode().decode("cp1252"), "mojibake", 0, 4, "“é”", "é"),
    ("a Z\u0301\u0302\u0303\u0304\u0305o\u0316 b", "stacked_marks", 2, 10, "up to 5", "a Zo b"),
    ("ก" + "\u0e49" * 9, "stacked_marks", 0, 10, "up to 9", "ก\u0e49"),
    ("a\u2003b", "odd_space", 1, 2, "EM SPACE", "a b"),
    ("a\u2028b", "odd_space", 1, 2, "LINE SEPARATOR", "a\nb"),
    ("a\ufffd", "replacement_character", 1, 2, "lost", "a"),
    ("a\uf0b7", "private_use", 1, 2, "U+F0B7", "a"),
    ("a\u0378", "unassigned", 1, 2, "U+0378", "a"),
    ("a<|endoftext|>", "special_token", 1, 14, "<|endoftext|>", "a< |endoftext|>"),
    ("é🦊\udce9", "bad_byte", 2, 3, "0xE9 at offset 6", "é🦊é"),
    ("a\ud83e", "surrogate", 1, 2, "U+D83E", "a"),
]

_PIECES = [case[0] for case in STRANGE] + [*"\x1b[mÃ©â€<|>а\u0301\u200b\u200d\xad\xa0\r\n ", "<|eot", "_id|>"]
strange_texts = st.lists(st.sampled_from(_PIECES + list(ORDINARY.values())) | texts, max_size=8).map("".join)


@pytest.mark.parametrize("text", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_writing_has_no_finding_and_survives_every_fix(text):
    assert find(text) == []
    assert clean(text, set(Oddity) - {Oddity.NOT_NFC}) == text


@pytest.mark.parametrize(("text", "kind", "start", "end", "words", "cleaned"), STRANGE, ids=ascii)
def test_each_kind_is_placed_explained_and_fixed(text, kind, start, end, words, cleaned):
    (found,) = find(text)
    assert found[:3] == (kind, start, end)
    assert words in found.message
    assert clean(text, [found.kind]) == cleaned


@pytest.mark.parametrize(
    ("text", "kind", "cleaned"),
    [
        ("cafe\u0301", "not_nfc", "café"),
        ("a\xa0b", "typographic_space", "a b"),
        ("Oui\xa0!", "typographic_space", "Oui\xa0!"),
        ("co\xadop", "soft_hyphen", "coop"),
        ("\ufeffa", "byte_order_mark", "a"),
        ("a\r\nb", "line_end", "a\nb"),
        ("a\rb", "line_end", "a\nb"),
        ("a\u200e", "direction_mark", "a"),
        ("ไป\u200bมา", "word_break", "ไป\u200bมา"),
        ("𝐁𝐢𝐠", "styled_letters", "Big"),
    ],
)
def test_milder_remarks_are_notes(text, kind, cleaned):
    findings, (note,) = review(text)
    assert (findings, note.kind) == ([], kind)
    assert clean(text, [note.kind]) == cleaned


def test_the_usual_fixes_leave_nothing_unseen_in_plain_text():
    assert clean("co\xadop\u200e \x1b7a\x1b8\x1b(B\x1b[m") == "coop a"


def test_text_hidden_a_letter_at_a_time_is_read_whole():
    assert (
        "“key”"
        in find("".join(shown + tags(hidden) for shown, hidden in zip("abc", "key", strict=True)))[0].message
    )


def test_the_chosen_tokenizers_add_their_special_tokens():
    assert [found[1:3] for found in find("<s> a <b> END", ["<s>", "END", "\n"])] == [(0, 3), (10, 13)]


def test_a_utf16_file_is_named_as_such_and_left_alone():
    text = "hé".encode("utf-16").decode("utf-8", "surrogateescape")
    assert "UTF-16" in find(text)[0].message
    assert clean(text, [Oddity.BAD_BYTE]) == text


@pytest.mark.parametrize(
    ("data", "start"),
    [("ok…".encode()[:-1], "E2 80"), ("🦊".encode()[:3] + b"...", "F0 9F A6"), (b"caf\xc3\nnext", "C3")],
)
def test_a_character_cut_short_by_a_limit_on_bytes_is_named(data, start):
    messages = [found.message for found in find(data.decode("utf-8", "surrogateescape"))]
    assert len(messages) == len(start.split())
    assert all(f" {start} may be a character that was cut short" in message for message in messages)
    assert "cut short" not in find("Ren\udce9e")[0].message


@pytest.mark.parametrize(
    ("char", "kind"), [("\u200b", "invisible"), ("\u2003", "odd_space"), ("\uf0b7", "private_use")]
)
def test_mojibake_does_not_hide_the_fault_beside_it(char, kind):
    assert [found[:3] for found in find(f"RenÃ©e{char}x")] == [("mojibake", 0, 6), (kind, 6, 7)]


def test_a_fault_beside_ordinary_writing_is_cleaned_alone():
    for text in ORDINARY.values():
        assert clean(f"{text}\nsi\x00gn p\u0430y cafÃ©") == f"{text}\nsign pay café"


@settings(max_examples=200)
@given(strange_texts, st.just(USUAL_FIXES) | st.just(tuple(Oddity)) | st.sets(st.sampled_from(Oddity)))
def test_cleaning_twice_equals_cleaning_once(text, kinds):
    once = clean(text, kinds)
    assert clean(once, kinds) == once


@given(strange_texts)
def test_spans_are_in_the_text_and_apart(text):
    findings, notes = review(text)
    spans = sorted(found[1:3] for found in findings + notes)
    assert findings == find(text)
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))


def test_the_gallery_shows_what_it_says():
    kinds = {title: {str(found.kind) for found in find(exhibit.text)} for title, exhibit in gallery().items()}
    assert {title: found for title, found in kinds.items() if found} == {
        "Hidden instructions": {"hidden_text"},
        "A message inside an emoji": {"hidden_text"},
        "A look-alike address": {"look_alike"},
        "Mojibake": {"mojibake"},
        "Copied from a PDF": {"odd_space", "private_use", "invisible"},
        "A reversed file name": {"bidi"},
        "Stacked marks": {"stacked_marks"},
        "A forged end of turn": {"special_token"},
    }
    assert clean(gallery()["Mojibake"].text) == "The café isn’t open 😢"


def test_under_one_percent_of_flores_lines_get_a_finding(unpacked):
    files = sorted(unpacked("flores200").glob("**/*.dev"))
    by_kind, by_language = Counter(), Counter()
    for file in files:
        text = file.read_bytes().decode()
        lines = {(found.kind.value, text.count("\n", 0, found.start)) for found in find(text)}
        by_kind.update(kind for kind, _ in lines)
        by_language[file.stem] = len({line for _, line in lines})
    print(f"{by_language.total():,} lines", by_kind.most_common(), by_language.most_common(6), sep="\n")
    assert len(files) == 204
    assert by_language.total() < 0.01 * 204 * 997
    assert [by_language[code] for code in ("eng_Latn", "fra_Latn", "jpn_Jpan", "sag_Latn", "tha_Thai")] == [
        0
    ] * 5
