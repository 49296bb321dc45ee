"""The Lessons page, without a browser."""

from tests.ui.visit import Visit
from tokviz.catalog import loading
from tokviz.lessons.course import course


def test_every_step_shows_a_result_offline_with_an_empty_cache(monkeypatch):
    on_disk = loading.downloads.on_disk
    monkeypatch.setattr(loading.downloads, "on_disk", lambda entry: on_disk(entry) if entry.package else None)
    monkeypatch.setattr(
        loading, "_loaded", {entry: one for entry, one in loading._loaded.items() if entry.package}
    )
    visit, stood_in = Visit("lessons", projector=1), set()
    for lesson in course().lessons.values():
        notes = (scene.note for scene in lesson.scenes.values())
        for stage, words in zip(
            lesson.stages, [lesson.prediction.question, *notes, lesson.remember], strict=True
        ):
            assert words in visit.press("Next").said
            assert f"stage={stage}" in visit.data("address-bar")["query"]
            views = [data for key, (data, _) in visit.mounted.items() if key.startswith("view-")]
            shown = "".join(one.proto.body for one in visit.app.get("html"))
            assert "tv-error" not in shown and "tv-warning" not in shown
            assert not any(view["problem"] or any(pane["error"] for pane in view["panes"]) for view in views)
            if stage in lesson.scenes:
                assert visit.charts or views[0]["panes"][0]["count"]
                assert "tv-answer" in shown or views[0]["answer"]
            stood_in |= {
                name
                for name in ("bert", "t5", "gpt2", "o200k")
                if f"Stands in for {name}" in f"{shown}{views}"
            }
    assert stood_in == {"bert", "t5", "gpt2", "o200k"}
