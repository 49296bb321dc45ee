import gzip
import io
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from PIL import Image

from tests.files.documents import FIXTURES, docx, fixture, paragraph, pdf, zipped
from tokviz.errors import InputError, LimitError
from tokviz.files import Choices, Upload, documents, open_files
from tokviz.files.documents import BinaryFileError
from tokviz.files.html_text import MAX_NESTING

SCRIPTS = [
    "सभी मनुष्यों को गौरव और अधिकारों के मामले में जन्मजात स्वतन्त्रता प्राप्त है।",
    "يولد جميع الناس أحرارا متساوين في الكرامة والحقوق",
    "人人生而自由，在尊严和权利上一律平等。",
]


def read(name, data, encoding="utf-8", **options):
    data = data.encode() if isinstance(data, str) else data
    (file,) = open_files([Upload(name, data)], Choices(encoding)).files
    return file.document(**options)


def saved(thing, *arguments):
    thing.save(data := io.BytesIO(), *arguments)
    return data.getvalue()


def test_a_pdf_has_the_words_that_poppler_finds():
    if not shutil.which("pdftotext"):
        pytest.skip("Poppler's pdftotext is not installed")
    theirs = subprocess.check_output(["pdftotext", "-raw", FIXTURES / "report.pdf", "-"], encoding="utf-8")
    text, reading, extracted = read("report.pdf", fixture("report.pdf"))
    assert (reading, extracted) == ("PDF, 2 pages", True)
    assert [char for char in text if char.isascii() and not char.isspace()] == [
        char for char in theirs if char.isascii() and not char.isspace()
    ]
    assert all(line in text for line in SCRIPTS)
    assert "The office finds the first draft unbelievably difficult." in text  # set with ligatures
    assert "well-\nknown" in text and not set(text) & set("\r\x02\ufffe")


def test_a_word_file_reads_as_it_would_with_its_changes_accepted():
    text = read("report.docx", fixture("report.docx")).text
    assert text.startswith(
        "Terms of service\n\nThe office finds the first draft unbelievably difficult.[1]\n\n"
        "Pay within sixty days.\n\nSigned by Jane Doe, see our site.\n\n"
        "Name:\tFish & <chips>\n  second line\n\nOrder\nDeliver\n\nPrices\nTea\t3.50\n\n"
        "Beside a box.\n\nInside the box.\n\n" + "\n\n".join(SCRIPTS)
    )
    assert text.endswith("As of last March.") and "Ask legal" not in text


@pytest.mark.parametrize("data", [pdf("Tea"), gzip.compress(pdf("Tea")), docx(paragraph("Tea"))], ids=len)
def test_pdf_and_word_are_known_without_a_suffix(data):
    assert read("download", data).text == "Tea"


def test_pages_without_text_are_counted():
    assert read("a.pdf", pdf("One", "", "Three", ""))[:2] == (
        "One\n\nThree",
        "PDF, 4 pages, 2 with no text (scanned or blank)",
    )


def test_a_pdf_that_only_restricts_copying_opens():
    assert read("a.pdf", fixture("no-copying.pdf")).text == "Fish and chips"


def test_visitors_may_read_pdfs_at_the_same_time():
    lines = [f"Visitor {number}" for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda line: read("a.pdf", pdf(line)).text, lines)) == lines


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<title>Shop</title><style>p{}</style><script>a<b</script><p>Tea<!-- x -->", "Shop\n\nTea"),
        (
            "<p>un<b>believ</b>ably \n good&nbsp;<i> H<sub>2</sub>O </i>, 人<em>人",
            "unbelievably good\xa0 H2O , 人人",
        ),
        (
            "<p>Run:<pre>\nif a:\n    <b>b</b>  = 1\n\n\tc\n</pre>Done",
            "Run:\n\nif a:\n    b  = 1\n\n\tc\n\nDone",
        ),
        ("<ul>\n <li>one\n <li>two<ol><li>three</ol></ul>a<br>\n b<br><br>c", "one\ntwo\nthree\na\nb\n\nc"),
        ("<table>\n<tr> <th>a <th> b\n<tr><td><p>c</p><td><td><p>d</p></table>e", "a\tb\nc\t\td\n\ne"),
        ("<table><tr><td>a<td><tr><td><td>b</table>", "a\n\tb"),
        ('a<p hidden>b</p><i style="top:0; DISPLAY: none">c</i><template>d</template><svg>e</svg>f', "af"),
        ("<title>a</title><main>b<wbr>c<embed>d</main>", "a\n\nbcd"),
        ("<html><body>a</body></html><p>b", "a\n\nb"),
        ('<?xml version="1.0"?><html><head><script src="a"/></head><body>é</body></html>', "é"),
        (f'<img src="data:image/png;base64,{"A" * 11_000_000}">after', "after"),
        ("<font>" * 1_000 + "deep", "deep"),
        ("", ""),
    ],
    ids=lambda value: value[:20],
)
def test_html_is_the_text_that_a_reader_sees(html, text):
    assert read("a.html", html).text == text


@pytest.mark.parametrize(
    ("head", "stored", "chosen"),
    [
        ("", "utf-8", "utf-8"),
        ("", "utf-16", "utf-8"),
        ('<meta charset="windows-1251">', "cp1251", "utf-8"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">', "koi8-r", "utf-8"),
        ('<meta charset="windows-1251">', "utf-8-sig", "utf-8"),
        ('<meta charset="utf-8">', "cp1251", "cp1251"),
    ],
)
def test_html_is_read_in_its_own_encoding(head, stored, chosen):
    assert read("a.htm", f"{head}<p>Привет".encode(stored), chosen).text == "Привет"


def test_plain_text_and_markup_stay_as_stored():
    text = "\ufeff<p>a  b\r\n\x1b\n"
    assert read("a.txt", text) == read("a.html", text, markup=True) == (text, "Text, UTF-8", False)
    assert read("a.txt", "é".encode("utf-16"), "utf-16").text == "é"
    assert read("a.txt", late := "a" * 8_000 + "\0").text == late


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("scan.pdf", saved(Image.new("L", (9, 9)), "PDF"), "scanned.*OCR"),
        ("locked.pdf", fixture("locked.pdf"), "password"),
        ("locked.docx", fixture("locked.docx"), "password"),
        ("old.doc", fixture("old.doc"), r"old format.*\.docx"),
        ("renamed.docx", fixture("old.doc"), r"old format.*\.docx"),
        ("rich.doc", b"{\\rtf1 Tea}", r"old format.*\.docx"),
        ("cut.pdf", fixture("report.pdf")[:2_000], "damaged"),
        ("empty.pdf", b"", "damaged"),
        ("cut.docx", fixture("report.docx")[:2_000], "damaged"),
        ("broken.docx", docx("<w:p>"), "damaged"),
        ("other.docx", zipped({"a.txt": "a"}), "damaged"),
        ("blank.docx", docx("<w:p/>"), "no text"),
        ("book.xlsx", saved(openpyxl.Workbook()), "Audit"),
        ("rows.parquet", b"PAR1\x15\x04", "Audit"),
        ("talk.pptx", zipped({"[Content_Types].xml": ""}), "Save it as PDF"),
        ("latin.html", b"<p>caf\xe9", "not UTF-8: byte 0xE9"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(name, data, message):
    with pytest.raises(InputError, match=f"^{name} .*{message}") as raised:
        read(name, data)
    assert "--" not in str(raised.value)


@pytest.mark.parametrize("name", ["a.png", "a.txt", "a.html"])
def test_a_binary_file_is_refused_as_such(name):
    with pytest.raises(BinaryFileError):
        read(name, saved(Image.new("L", (9, 9)), "PNG"))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_is_not_called_binary(encoding):
    with pytest.raises(InputError, match="is UTF-16") as raised:
        read("a.txt", "Fish and chips".encode(encoding))
    assert raised.value.flags == ("--encoding",)


@pytest.mark.parametrize(
    ("limit", "value", "name", "data", "message"),
    [
        ("MAX_PAGES", 2, "a.pdf", pdf("a", "b", "c"), "2 pages"),
        ("MAX_EXTRACTED_CHARACTERS", 5, "a.pdf", pdf("abc", "def"), "5 characters"),
        ("MAX_EXTRACTED_CHARACTERS", 5, "a.html", b"abcdef", "5 characters"),
        ("MAX_MEMORY_BYTES", 60 * 10**6, "a.pdf", pdf(b"0 0 9 9 re f " * 10**6), "60 MB of memory"),
        ("MAX_SECONDS", 0, "a.docx", docx(paragraph("a")), "0 seconds"),
        ("", 0, "a.docx", docx(" " * documents.MAX_WORD_BYTES), "15 MB of XML"),
        ("", 0, "a.docx", docx("<w:tbl><w:tr><w:tc>" * 400 + "</w:tc></w:tr></w:tbl>" * 400), "too deep"),
        ("", 0, "a.html", "<div>" * (MAX_NESTING + 1), "2,000 deep"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_limits_are_named(monkeypatch, limit, value, name, data, message):
    if limit:
        monkeypatch.setattr(documents, limit, value)
    with pytest.raises(LimitError, match=message):
        read(name, data)


def test_nothing_is_fetched_read_or_logged(tmp_path, capfd, caplog):
    (secret := tmp_path / "secret.txt").write_text("Rosebud")
    with socket.create_server(("127.0.0.1", 0)) as server:
        for address in (secret.as_uri(), f"http://127.0.0.1:{server.getsockname()[1]}/a"):
            prologue = f'<!DOCTYPE a SYSTEM "{address}" [<!ENTITY x SYSTEM "{address}">]>'
            links = (
                '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
                f'<Relationship Id="a" Type="image" Target="{address}" TargetMode="External"/>'
                "</Relationships>"
            )
            picture = (
                '<w:p><w:r><w:pict><v:imagedata xmlns:v="urn:schemas-microsoft-com:vml" r:id="a" xmlns:r='
                '"http://schemas.openxmlformats.org/officeDocument/2006/relationships"/></w:pict></w:r></w:p>'
            )
            word = docx(paragraph("Tea&x;") + picture, prologue, {"word/_rels/document.xml.rels": links})
            page = f'{prologue}<link href="{address}"><iframe src="{address}"></iframe><p>Tea&x;'
            for text in (read("a.docx", word).text, read("a.xhtml", page).text):
                assert "Tea" in text and "Rosebud" not in text
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    with pytest.raises(InputError):
        read("a.docx", docx("<Rosebud>"))
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


def test_entities_cannot_multiply():
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    with pytest.raises(InputError):
        read("a.docx", docx(paragraph("&e9;"), f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]>'))
