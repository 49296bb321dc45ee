"""Each page's slides, as the PowerPoint files that a visitor gets."""

import io
import re
import shutil
import subprocess
import sys
import zipfile

import plotly.graph_objects as go
import pytest
from pptx import Presentation
from python_calamine import CalamineWorkbook

from tests.support import PAGES
from tests.ui.visit import Visit
from tokviz.exports import FORMAT
from tokviz.slides import Chart, Panel, Series, Slide, drawing, powerpoint_file, source_lines
from tokviz.slides.layout import HEIGHT, WIDTH, lay_out
from tokviz.ui.common import charts
from tokviz.ui.common.settings import TEXT
from tokviz.ui.common.slide_chart import chart_of

MODELS = {
    "o200k": "GPT-5",
    "claude-5": "Claude 5 (reconstructed)",
    "llama4": "Llama 4",
    "llama3": "Llama 3",
    "tekken": "Mistral NeMo",
    "gpt-6": "gpt-6 (assumed)",
    "gemma3": "Gemma 3",
    "mistral-7b": "Mistral 7B v0.3",
}
FINGERPRINT = re.compile(r"\b(?=\d*[a-f])[0-9a-f]{8}\b")


def opened(file):
    (slide,) = Presentation(io.BytesIO(file)).slides
    return slide


def texts(slide):
    return [shape.text_frame.text for shape in slide.shapes if shape.has_text_frame]


def native_charts(slide):
    return [shape.chart for shape in slide.shapes if shape.has_chart]


def cells(chart):
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob))
    return workbook.get_sheet_by_index(0).to_python()


def stacked(names, parts):
    """As on Cost. The last row's total is a range."""
    traces = [go.Bar(x=values, name=name, orientation="h") for name, values in parts.items()]
    totals = [sum(row) for row in zip(*parts.values(), strict=True)]
    reach = [0] * (len(names) - 1) + [totals[-1] / 4]
    labels = [f"<b>${total:,.2f}</b>" for total in totals]
    traces.append(go.Scatter(x=totals, text=labels, mode="text", error_x={"array": reach}))
    figure = charts.rows_figure(traces, names, "US dollars a month", tickformat="$,~r")
    return chart_of(figure.update_layout(barmode="stack"), lambda name: charts.PALETTE[0])[0]


@pytest.mark.parametrize("count", [2, 8])
def test_the_ranking_has_every_models_figures(count):
    names = list(MODELS)[:count]
    visit = Visit("languages", t=names)
    slide, rows = opened(visit.download("PowerPoint")), visit.rows("CSV")
    assert slide.shapes.title.text.startswith("Under GPT-5, ")
    assert [" ".join(text.split()) for text in texts(slide)[2:-1]] == [MODELS[name] for name in names]
    for name, chart in zip(names, native_charts(slide), strict=True):
        expected = {row["name"]: float(row["premium"]) for row in rows if row["tokenizer"] == name}
        (series,) = chart.plots[0].series
        assert series.data_labels.show_value
        assert dict(zip(chart.plots[0].categories, series.values, strict=True)) == pytest.approx(
            expected, abs=1e-3
        )
        assert dict(cells(chart)[1:]) == pytest.approx(expected, abs=1e-3)
    notes = slide.notes_slide.notes_text_frame.text
    assert all(row["fingerprint"][:8] in notes for row in rows) and "95% intervals under o200k" in notes


@pytest.mark.parametrize("name", [page for page in PAGES if page not in ("compare", "pipeline", "lessons")])
def test_every_chart_has_a_slide_with_model_names_and_a_short_source(name, load):
    for tokenizer in ("o200k", "claude-5"):
        load(tokenizer)
    visit, seen = Visit(name, t=["claude-5", "o200k", "llama3"]), 0
    for _ in visit.tabs():
        keys = [key for key in visit.mounted if key.startswith("pptx-")]
        assert len(keys) == len(visit.charts)
        for key in keys:
            slide, seen = opened(visit.session.downloads[key]()), seen + 1
            plots = [chart.plots[0] for chart in native_charts(slide)]
            legends = [one.name for plot in plots for one in plot.series if plot.chart.has_legend]
            shown = " ".join(
                [*texts(slide), *legends, *(label for plot in plots for label in plot.categories)]
            )
            assert plots and texts(slide)[-1].count("\n") <= 1
            assert not FINGERPRINT.search(shown) and not re.search("o200k|claude-5|llama3", shown), key
            assert ("Claude 5" in shown) <= ("reconstructed" in shown), key
    assert seen


def test_an_edited_headline_lasts_until_the_figures_change():
    visit = Visit("languages", t=["llama3", "o200k"])
    computed = visit.widget("Headline").value
    slide = opened(visit.set("Headline", "Tamil\ncosts us most").run().download("PowerPoint"))
    assert slide.shapes.title.text == visit.data("png-premium")["slide"]["headline"] == "Tamil costs us most"
    assert computed in slide.notes_slide.notes_text_frame.text
    assert "Tamil costs" not in str(visit.link())

    # The conclusion is about the first model, so it is only the chart that changes.
    visit.set("Tokenizers", ["llama3", "llama4"])
    assert opened(visit.download("PowerPoint")).shapes.title.text == computed
    assert "The figures have changed" in visit.said and "Tamil costs us most" in visit.said


def test_an_emptied_headline_is_the_computed_one():
    visit = Visit("languages", t="llama3")
    computed = visit.widget("Headline").value
    assert visit.set("Headline", "Mine").set("Headline", " ").widget("Headline").value == computed


def test_a_slide_says_what_its_chart_does_not():
    visit = Visit("languages", t="claude-5", preset="all")
    slide = opened(visit.download("PowerPoint"))
    assert len(native_charts(slide)[0].plots[0].categories) == 30
    assert re.search(r"Claude 5 \(reconstructed\)\. The first 30 of 2\d\d rows", texts(slide)[-1])


def test_a_long_source_or_name_never_costs_a_mark():
    first, second = source_lines("A long source. " * 40, "Model: X (estimate).")
    assert first.endswith("…") and second == "Model: X (estimate)."
    series = Series("", [1] * 30, ["1"] * 30, ["#000000"] * 30)
    chart = Chart(
        "bars",
        ["A long name " * 9 + "· assumed"] * 30,
        [Panel([series], title="名" * 50 + " (estimate)")] * 8,
    )
    layout = lay_out(chart)
    assert layout.chart.categories[0].endswith("… · assumed")
    assert all(text.lines[-1].endswith("(estimate)") for text in layout.texts)


def test_users_text_stays_text():
    names = ["=1+1", "{=A1}", "https://example.com", "<r><t>x</t></r>", "a\x00\uffff&{0}%s", "007"]
    expected = [*names[:4], r"a\x00\uffff&{0}%s", "007"]
    series = [Series(name, [1.0] * 6, names, ["#2a7fc1"] * 6) for name in names]
    for kind in ("bars", "lines"):
        chart = Chart(kind, names, [Panel(series)], positions=range(6))
        slide = opened(powerpoint_file(Slide("<b>\x0c\ud800", chart, names[4:], names)))
        (native,) = native_charts(slide)
        assert slide.shapes.title.text == r"<b>\x0c\ud800"
        assert slide.notes_slide.notes_text_frame.text.split("\n") == expected
        assert [one.name for one in native.plots[0].series] == expected
        assert set(expected) <= {cell for row in cells(native) for cell in row}
        book = zipfile.ZipFile(io.BytesIO(native.part.chart_workbook.xlsx_part.blob))
        assert not re.search(b"<f[ >]|hyperlink", book.read("xl/worksheets/sheet1.xml"))


@pytest.mark.parametrize("value", [0, 1e-7, 0.5, 1e13])
def test_any_size_of_figure_stays_on_the_slide(value):
    chart = stacked(["a", "b"], {"Input": [value, 2 * value], "Output": [0, value]})
    drawn = drawing(slide := Slide("Headline", chart))
    assert drawn["values"]["low"] == 0 and drawn["values"]["high"] > chart.panels[0].totals[-1].high
    assert len(set(drawn["ticks"]["values"])) == len(drawn["ticks"]["values"]) > 1
    for shape in opened(powerpoint_file(slide)).shapes:
        assert 0 <= shape.left.pt < shape.left.pt + shape.width.pt <= WIDTH
        assert 0 <= shape.top.pt < shape.top.pt + shape.height.pt <= HEIGHT


def test_the_file_carries_its_format():
    file = zipfile.ZipFile(io.BytesIO(powerpoint_file(Slide("", stacked(["a"], {"Input": [1]})))))
    assert re.search(rf'name="tokviz format">\s*<vt:i4>{FORMAT}<', file.read("docProps/custom.xml").decode())


def test_python_pptx_is_imported_only_for_a_file():
    code = "import sys, tokviz.ui.common.charts; sys.exit('pptx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_libreoffice_shows_every_total_and_part(tmp_path):
    if not (shutil.which("soffice") and shutil.which("pdftotext")):
        pytest.skip("no soffice or no pdftotext on PATH")
    names = [f"Model {letter}" for letter in "ABCDEFGH"]
    parts = {f"Part {part}": [101.25 * (row + 1) + part for row in range(8)] for part in range(8)}
    (tmp_path / "cost.pptx").write_bytes(powerpoint_file(Slide("A headline", stacked(names, parts))))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "cost.pptx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    shown = subprocess.check_output(["pdftotext", tmp_path / "cost.pdf", "-"], encoding="utf-8")
    totals = [f"${sum(row):,.2f}" for row in zip(*parts.values(), strict=True)]
    assert [text for text in ("A headline", *names, *parts, *totals) if text not in shown] == []
    assert "Total" not in shown


def test_compares_picture_names_models_and_what_is_missing():
    visit = Visit("compare", t=["llama3", "claude-5", "no-such"], text="Hello").open("export")
    data = visit.data("png-compare")
    assert "Llama 3" in data["headline"] and "Claude 5 (reconstructed)" in data["headline"]
    assert data["remark"] == "Not counted: no-such."
    visit.widget("Headline").set_value("Mine")
    assert visit.open("export").data("png-compare")["headline"] == "Mine"
    assert visit.run(lambda: TEXT.set("World")).open("export").data("png-compare")["headline"] != "Mine"
