"""Translation files in the forms that their formats' own documents describe. The texts are model-written."""

import contextlib
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import texts
from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.files import Choices, Kind, Upload, open_files
from tokviz.files.corpora import read_corpus
from tokviz.files.localization.formats import SUFFIXES, read_strings
from tokviz.files.localization.strings import Omitted

EMPTY, FUZZY, OBSOLETE, PLURAL, UNTRANSLATABLE, _ = Omitted


def upload(name, content):
    content = json.dumps(content) if isinstance(content, dict | list) else content
    return Upload(name, content.encode() if isinstance(content, str) else content)


def sides(name, content, **options):
    return [side.texts for side in read_strings(upload(name, content), **options)]


def project(files, **choices):
    return read_corpus(open_files([upload(*file) for file in files.items()], Choices(**choices)))


def resources(**strings):
    entries = "".join(f'<string name="{key}">{text}</string>' for key, text in strings.items())
    return f'<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">{entries}</resources>'


def po(language="", **pairs):
    entries = "".join(f'\nmsgid "{source}"\nmsgstr "{target}"\n' for source, target in pairs.items())
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n{entries}'


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        (r"Don\'t say \"no\"\nagain\t\\", 'Don\'t say "no"\nagain\t\\'),
        ("\n   one\n   two  ", "one two"),
        ('"  it\'s  kept "', "  it's  kept "),
        (r"\u00e9\uD83D\uDE00 \@home \?", "é😀 @home ?"),
        ("a\u00a0\u00a0b &amp; &#169;", "a\u00a0\u00a0b & ©"),
        ('Hi <xliff:g id="name" example="Bo">%1$s</xliff:g>, <b>bold</b><!-- note -->!', "Hi %1$s, bold!"),
        ("<![CDATA[<b>%d</b> new]]>", "<b>%d</b> new"),
        (r"100%\n50%%", "100%\n50%%"),
        ("@string/other", UNTRANSLATABLE),
        ("@android:string/ok", UNTRANSLATABLE),
        ("", EMPTY),
    ],
)
def test_android_strings_are_as_a_user_sees_them(written, seen):
    assert sides("strings.xml", resources(a=written)) == [{"a": seen}]


def test_android_resources_other_than_strings():
    content = """<?xml version="1.0"?><!DOCTYPE resources [<!ENTITY app "Notes">]><resources>
      <dimen name="gap">4dp</dimen><string name="about">About &app;</string>
      <string name="url" translatable="false">example</string>
      <string-array name="sizes"><item>Small</item><!-- or --><item>@string/large</item></string-array>
      <plurals name="files"><item quantity="other">%d files</item></plurals></resources>"""
    assert list(sides("strings.xml", content)[0].values()) == [
        "About Notes", UNTRANSLATABLE, "Small", UNTRANSLATABLE, PLURAL,
    ]  # fmt: skip
    assert sides("colors.xml", '<resources><color name="a">#fff</color></resources>') == []


def test_gettext():
    content = r"""msgid ""
msgstr "Content-Type: text/plain; charset=ISO-8859-1\nPlural-Forms: nplurals=INTEGER;\n"

msgctxt "menu"
msgid "Open"
msgstr "Öffnen"

msgid "Open"
msgstr ""
"\"Offen\"\n"
"seit %s"

#, fuzzy, c-format
msgid "Close"
msgstr "Zu"

msgid "file"
msgid_plural "files"
msgstr[0] "Datei"
msgstr[1] "Dateien"

msgid "Later"
msgstr ""

#~ msgid "Gone"
#~ msgstr "Weg"
"""
    sources, targets = sides("de.po", content.encode("latin-1"))
    assert {key: (sources.get(key), text) for key, text in targets.items()} == {
        "menu: Open": ("Open", "Öffnen"),
        "Open": ("Open", '"Offen"\nseit %s'),
        "Close": ("Close", FUZZY),
        "file": (PLURAL, PLURAL),
        "Later": ("Later", EMPTY),
        "Gone": (None, OBSOLETE),
    }
    assert sides("de.po", po(a="one\u2028two"))[1] == {"a": "one\u2028two"}


def test_a_gettext_file_that_holds_a_path_does_not_open_it(tmp_path):
    (tmp_path / "other.po").write_text(po(Secret="Geheim"))
    with pytest.raises(InputError, match=r"not a gettext file.*line 1"):
        sides("de.po", str(tmp_path / "other.po"))


def test_xliff_1():
    content = """\ufeff<?xml version="1.0"?>
    <xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
    <file source-language="en" target-language="de" original="app"><body><group>
    <trans-unit id="hi"><source>
        Hi <x id="A" equiv-text="{{ name }}"/>,
        <g id="1">you</g></source><target>Hallo <ph id="2">%s</ph></target>
      <alt-trans><target state="new">Moin</target></alt-trans></trans-unit></group>
    <trans-unit id="two" xml:space="preserve"><source>a\n b</source>
      <target state="new">a b</target></trans-unit>
    <trans-unit id="brand" translate="no"><source>Acme</source></trans-unit>
    <trans-unit id="n"><source>{n, plural, one {a} other {b}}</source></trans-unit>
    </body></file></xliff>"""
    assert sides("a.xlf", content) == [
        {"hi": "Hi {{ name }}, you", "two": "a\n b", "brand": UNTRANSLATABLE, "n": PLURAL},
        {"hi": "Hallo %s", "two": FUZZY, "brand": UNTRANSLATABLE, "n": EMPTY},
    ]


def test_xliff_2():
    content = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0"
      version="2.0" srcLang="en-US" trgLang="ja">
    <file id="f"><unit id="u"><originalData><data id="d">%d</data></originalData>
      <segment state="final"><source>One.</source><target>一。</target></segment>
      <ignorable><source> </source></ignorable>
      <segment><source><pc id="p">Two</pc> <ph id="q" dataRef="d"/></source>
        <target>二<cp hex="1"/></target></segment>
    </unit>
    <unit id="v"><segment state="initial"><source>Raw</source><target>Raw</target></segment></unit>
    </file></xliff>"""
    corpus = project({"export.xliff": content})
    assert corpus.texts == {"en-US": ["One. Two %d", "Raw"], "ja": ["一。 二\x01", ""]}
    assert (corpus.default_pivot.code, corpus.caveat) == ("en-US", "Entries left out: 1 fuzzy.")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_apple_strings(encoding):
    content = '/* a "note" */\n"a (b)" = "Gr\\U00fc\\U00df {%@}\\n\\"é\\""; // more\nplain = "x";\n"same";'
    assert sides("a.strings", content.encode(encoding)) == [
        {"a (b)": 'Grüß {%@}\n"é"', "plain": "x", "same": "same"}
    ]


def test_a_string_catalog():
    def unit(value, state="translated"):
        return {"stringUnit": {"state": state, "value": value}}

    strings = {
        "Save": {"localizations": {"de": unit("Sichern"), "fr": unit("Sauver", "needs_review")}},
        "title": {"localizations": {"en": unit("Notes", "new"), "de": unit("Notizen")}},
        "%d files": {"localizations": {"de": {"variations": {"plural": {"one": unit("Datei")}}}}},
        "Acme": {"shouldTranslate": False},
        "1tx-W0-xDw.title": {"localizations": {"de": unit("Fenster")}},
    }
    corpus = project({"Localizable.xcstrings": {"sourceLanguage": "en", "strings": strings}})
    assert corpus.texts == {"en": ["Save", "Notes", "%d files"], "de": ["Sichern", "Notizen", ""]}
    assert corpus.caveat == "Entries left out: 1 fuzzy, 1 plural, 1 untranslatable and 1 with no source text."


def test_properties():
    content = "# note\r\na = Gr\\u00fc\\u00df \\\r\n    dich\r\nb\\ c:{0}\\n\r\nd\r\ne={0,choice,0#no|1#one}"
    assert sides("a.properties", content) == [{"a": "Grüß dich", "b c": "{0}\n", "d": EMPTY, "e": PLURAL}]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ({"a": {"b": "x", "c": ["y", 1, None]}, "$schema": "s"}, {"a.b": "x", "a.c.0": "y"}),
        ({"n_one": "x", "n_other": "y", "step_one": "z"},
         {"n_one": PLURAL, "n_other": PLURAL, "step_one": "z"}),
        ({"n_other": "{{count}}個", "kind_other": "Other"}, {"n_other": PLURAL, "kind_other": "Other"}),
        ({"n": "x", "n_plural": "y"}, {"n": PLURAL, "n_plural": PLURAL}),
        ({"hi": {"message": "Hi $USER$", "description": "A note"}}, {"hi": "Hi $USER$"}),
        ({"hi": {"defaultMessage": "Hi {user}", "description": "A note"}}, {"hi": "Hi {user}"}),
        ({"error": {"message": "x", "description": "y"}, "ok": "z"},
         {"error.message": "x", "error.description": "y", "ok": "z"}),
        ([{"id": "hi", "translation": "Hi"}], {"hi": "Hi"}),
        ('```json\n{ // a note\n/* and "one" */ "url": "a//b,}", // end\n}\n```\n', {"url": "a//b,}"}),
        ({"@@locale": "de", "a": "{n,plural, =1{x} other{y}}", "@a": {"description": "z"}}, {"a": PLURAL}),
        ({"de": {"a": "x"}}, {"a": "x"}),
        ({"nav": {"a": "x"}}, {"nav.a": "x"}),
    ],
)  # fmt: skip
def test_json(content, expected):
    assert sides("de.json", content, language="de") == [expected]


def test_yaml():
    content = """no:
      base: &base {"yes": Ja, on: På}
      form: {<<: *base, digits: 3, strip: false, none: ~}
      order:
        - :day
      format: ! '%d. %b'
      rule: !ruby/object:Rule {a: b}
      run: !!python/object/apply:os.getpid []
      long: >-
        to
        linjer
      files: {one: fil, other: filer}"""
    (norwegian,) = read_strings(upload("a.yml", content))
    assert norwegian.language == "no"
    assert norwegian.texts == {
        "base.yes": "Ja", "base.on": "På", "form.yes": "Ja", "form.on": "På",
        "format": "%d. %b", "long": "to linjer", "files": PLURAL,
    }  # fmt: skip


EN, DE = {"a": "Save it", "b": "Close"}, {"b": "Zu", "a": "Speichern"}


@pytest.mark.parametrize(
    ("source", "translation", "code", "name"),
    [
        ("en.json", "de.json", "de", "German"),
        ("l/en/nav.json", "l/pt_PT/nav.json", "pt_PT", "Portuguese (Portugal)"),
        ("it/sign_in.en.json", "it/sign_in.zh-Hant.json", "zh-Hant", "Chinese (Traditional)"),
        ("a/my_ui_en.arb", "a/my_ui_es_419.arb", "es_419", "Spanish (Latin America)"),
        ("a/package.nls.json", "a/package.nls.zh-tw.json", "zh-tw", "Chinese (Taiwan)"),
        ("a/en-US/app.en-US.json", "a/uk/app.uk.json", "uk", "Ukrainian"),
        ("a/base.json", "a/sr@latin.json", "sr@latin", "Serbian (Latin)"),
        ("a/English.json", "a/German.json", "German", "German"),
        ("app/src/strings.json", "app/i18n/iw.json", "iw", "Hebrew"),
    ],
)
def test_the_language_is_in_the_path(source, translation, code, name):
    corpus = project({source: EN, translation: DE})
    assert corpus.texts[code] == ["Speichern", "Zu"] and corpus.languages[code].name == name
    assert corpus.texts[corpus.default_pivot.code] == ["Save it", "Close"] and corpus.keys == ["a", "b"]


def test_an_android_project():
    corpus = project(
        {
            "res/values/strings.xml": resources(a="Save"),
            "res/values/errors.xml": resources(b="Failed"),
            "res/values-night/strings.xml": resources(a="Dark"),
            "res/values-car/strings.xml": resources(a="Drive"),
            "res/values-pt-rBR/strings.xml": resources(a="Salvar", b="Falhou", c="Velho"),
            "res/values-b+sr+Latn/strings.xml": resources(a="Sačuvaj"),
            "res/values-in/strings.xml": resources(a="Simpan"),
            "res/layout/main.xml": "<LinearLayout/>",
        }
    )
    assert {one.tag: set(corpus.texts[code]) for code, one in corpus.languages.items()} == {
        "en": {"Save", "Failed"}, "pt-BR": {"Salvar", "Falhou"},
        "sr-Latn": {"Sačuvaj", ""}, "id": {"Simpan", ""},
    }  # fmt: skip
    assert corpus.caveat == (
        "The source names no language, and is taken for English. "
        "Entries left out: 1 with no source text. Passed over: 3 other files."
    )


def test_tables_and_platforms_keep_their_keys_apart_and_share_their_languages():
    corpus = project(
        {
            "p/ios/Base.lproj/Menu.strings": '"a" = "Open";',
            "p/ios/de.lproj/Menu.strings": '"a" = "Öffnen";',
            "p/web/en-US/app.json": {"a": "Save"},
            "p/web/de-DE/app.json": {"a": "Speichern"},
        }
    )
    assert corpus.keys == ["Menu: a", "app: a"]
    assert corpus.texts == {"en": ["Open", "Save"], "de": ["Öffnen", "Speichern"]}


def test_what_is_no_translation_is_passed_over():
    corpus = project(
        {
            "p/locales/en.json": EN,
            "p/locales/de.json": DE,
            "p/locales/fr.json": '{"a": ',
            "p/tsconfig.json": {"target": "es5", "outDir": "dist"},
            "p/tsconfig.es.json": {"target": "es6", "outDir": "lib"},
            "p/application.properties": "port=80\nlevel=warn",
            "p/application-it.properties": "port=81\nlevel=debug",
            "p/node_modules/x/locales/en.json": EN,
            "p/node_modules/x/locales/ja.json": DE,
            "p/LICENSE.txt": "Terms",
            "p/requirements.txt": "flask",
        }
    )
    assert list(corpus.texts) == ["en", "de"] and corpus.length == 2
    assert "Not read: p/locales/fr.json is not JSON" in corpus.caveat and "8 other files" in corpus.caveat


@pytest.mark.parametrize(
    "files",
    [
        {"de.po": po(**{"Save it": "Speichern"})},
        {"django.po": po("de", **{"Save it": "Speichern"})},
        {"l/en/a.po": po("en", **{"Save it": ""}), "l/de/a.po": po("fr", **{"Save it": "Speichern"})},
        {"en.po": po(**{"cart.save": "Save it"}), "de.po": po(**{"cart.save": "Speichern"})},
        {"lang/de.json": {"Save it": "Speichern"}},
        {"m.properties": "a=Save it", "m_en.properties": "# none", "m_de.properties": "a=Speichern"},
        {"c/locales/all.yml": "en: {a: Save it}\nde: {a: Speichern}"},
    ],
)
def test_where_the_source_text_is(files):
    assert project(files).texts == {"en": ["Save it"], "de": ["Speichern"]}


def test_a_source_in_another_language_is_not_called_english():
    corpus = project({"r/values/s.xml": resources(a="保存"), "r/values-de/s.xml": resources(a="Speichern")})
    assert (corpus.default_pivot.name, corpus.english) == ("Source", None)
    corpus = project({"en.po": po(Enregistrer="Save"), "de.po": po(Enregistrer="Speichern")})
    assert corpus.texts == {"Source": ["Enregistrer"], "de": ["Speichern"], "en": ["Save"]}
    assert corpus.default_pivot.code == "en"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"strings.xml": resources(a="Save"), "strings (2).xml": resources(a="Zu")},
            "folder or zip whose paths",
        ),
        ({"de.yml": "de: {a: Zu}"}, "Add the file of another language"),
        ({"p/en.json": "{:", "p/de.json": DE, "p/fr.json": DE}, r"p/en.json is not JSON.*line 1"),
        ({"en.yml": "en:\n  a: b\n c: d", "de.yml": "de: {}"}, "en.yml is not YAML.*line 3"),
        ({"a.xlf": "<xliff><file>"}, "not well-formed XML"),
        ({"a.xcstrings": "[1]"}, "not laid out as its suffix says"),
        ({"en.strings": b"bplist00", "de.strings": ""}, "is compiled"),
        ({"m.properties": "a=Green", "m_de.properties": "a=Grün".encode("latin-1")}, "choose its encoding"),
    ],
)
def test_bad_files_name_the_cause(files, message):
    with pytest.raises(InputError, match=message):
        project(files)


def test_a_chosen_encoding():
    files = {"m.properties": "a=Green", "m_de.properties": "a=Grün".encode("latin-1")}
    assert project(files, encoding="cp1252").texts["de"] == ["Grün"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"a":' * 100 + '"x"' + "}" * 100),
        ("a.json", "[" * 100_000),
        ("a.yml", "a: " + "[" * 100 + "]" * 100),
        ("a.yml", "a: &a {b: *a}"),
        (
            "a.yml",
            "a0: &a0 {k: v}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)),
        ),
    ],
    ids=range(5),
)
def test_nesting_and_aliases_have_limits(name, content):
    with pytest.raises(LimitError, match="over the limit"):
        sides(name, content)


def test_what_would_overflow_a_parser_is_refused():
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for name, content in [
        ("a.strings", "a = " + "(" * 1_000_000),
        ("a.yml", "a: " + "[" * 100_000),
        ("a.xml", "<resources>" + "<b>" * 100_000),
        ("a.xml", f'<!DOCTYPE r [<!ENTITY e0 "ha">{laughs}]>{resources(a="&e9;")}'),
    ]:
        with pytest.raises(InputError, match=r"is not|over the limit"):
            sides(name, content)


def test_xml_fetches_nothing(tmp_path):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    (tmp_path / "own.txt").write_text("private")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/x"
        assert sides("a.xml", f'<!DOCTYPE resources SYSTEM "{url}">{resources(a="x")}') == [{"a": "x"}]
        for target in (url, (tmp_path / "own.txt").as_uri()):
            with pytest.raises(InputError, match="Entity 'e' not defined"):
                sides("a.xml", f'<!DOCTYPE r [<!ENTITY e SYSTEM "{target}">]>{resources(a="&e;")}')
        server.shutdown()
    assert asked == []


def test_a_zip_with_one_table_is_that_table():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(
            "export/strings.csv", "Key,Source,Notes (EN),de\ncart.save,Save it,Button,Speichern\n"
        )
        archive.writestr("export/README.md", "About")
    corpus = project({"export.zip": packed.getvalue()})
    assert (list(corpus.texts), corpus.default_pivot.code, corpus.keys) == (
        ["Source", "de"],
        "Source",
        ["cart.save"],
    )


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("de.po", po(Save="Speichern", Later=""), ["Speichern"]),
        ("app.pot", po(Save=""), ["Save"]),
        ("strings.xml", resources(a="Speichern"), ["Speichern"]),
        ("de/app.json", {"a": {"b": "Speichern"}, "c": "Zu"}, ["Speichern", "Zu"]),
        ("devise.yml", "de: {a: Speichern}", ["Speichern"]),
        ("de.json", {"data": [{"id": "r1", "text": "Zu"}]}, Kind.TABLE),
        ("pom.xml", "<project/>", Kind.TEXT),
        ("compose.yml", "services: {web: {image: x}}", Kind.TEXT),
    ],
)
def test_one_file_gives_its_strings_only_if_it_holds_translations(name, content, expected):
    (file,) = open_files([upload(name, content)]).files
    assert (list(file.texts()) if file.kind is Kind.STRINGS else file.kind) == expected


@given(
    st.sampled_from(SUFFIXES),
    texts | st.binary(max_size=40),
    st.sampled_from(["", "{", "de:\n ", '"a" = "', "<"]),
)
def test_any_content_gives_strings_or_a_clear_error(suffix, content, opening):
    data = opening.encode() + (content if isinstance(content, bytes) else content.encode(errors="replace"))
    with contextlib.suppress(TokvizError):
        for side in sides(f"de.{suffix}", data):
            assert all(isinstance(text, Omitted) or text.encode().strip() for text in side.values())


@given(st.dictionaries(st.from_regex("[a-z]{1,5}x", fullmatch=True), texts.filter(str.strip), min_size=1))
def test_json_gives_back_what_was_written(strings):
    whole = {key: text.encode(errors="ignore").decode() + "." for key, text in strings.items()}
    assert sides("de.json", whole) == [whole]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "en.yaml",
            "a: {other: Save, hash: x}\nb: {one: A, other: Bs}",
            {"a": "Save", "b": PLURAL},
        ),
        ("en.json", {"a": {"other": "Save"}}, {"a": "Save"}),
        ("en.json", {"a": {"other": "Else", "food": "Food"}}, {"a.other": "Else", "a.food": "Food"}),
        ("ja.yml", "ja: {files: {other: ファイル}}", {"files": PLURAL}),
        ("messages.json", {"locale": "en", "translations": {"a": "Save"}}, {"a": "Save"}),
    ],
)
def test_what_hugo_and_angular_put_around_a_text(name, content, expected):
    assert sides(name, content) == [expected]


def test_a_format_that_is_not_read_is_named():
    with pytest.raises(InputError, match=r"\.resx files are not read"):
        project({"Strings.resx": "<root/>", "Strings.de.resx": "<root/>"})
