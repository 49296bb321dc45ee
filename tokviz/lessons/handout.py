"""A worksheet to print, and after it the answer key: one HTML file, which needs no script and no network."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from html import escape
from itertools import pairwise

from tokviz.engines import Algorithm
from tokviz.lessons import agendas, charts, views
from tokviz.lessons.course import GUESS, PREDICT, START, Course, Place, Scene
from tokviz.lessons.predictions import choices
from tokviz.lessons.stand_ins import Loader, lesson_tokenizer, on_disk
from tokviz.paths import asset
from tokviz.text import counted, inert
from tokviz.tokenization import Tokenization
from tokviz.training.steps import just_changed, recut
from tokviz.training.trainers import TRAINERS, narrate
from tokviz.unicode.characters import spelled_out
from tokviz.unicode.graphemes import boundaries, graphemes
from tokviz.view.panes import Pane, loss

_GAME_MODEL = "llama3"
_KEY_TO_PICTURES = (
    "In the pictures, each box is a token, · is a space, and a dashed box is a token that was inserted. "
    "A small number on a box says that several tokens share those characters."
)


def handout(course: Course, agenda: str = agendas.EVERYTHING, loader: Loader = on_disk) -> str:
    route, lessons = agendas.route(course, agenda), course.lessons
    asked = [step for step in route if step.stage == PREDICT or step.part == GUESS]
    answered = [Place(part, stage and lessons[part].answer_scene.name) for part, stage in asked]
    last_scenes = {step.part: step for step in route if step.stage and course.scene(step)}
    tried = [step for step in last_scenes.values() if step not in answered]
    terms = agendas.new_terms(course, [Place(START), *asked, *tried, *answered])

    def sections(steps: Sequence[Place], draw: Callable[[Course, Place, Loader], str]) -> str:
        return "".join(
            f"<section><h2>{_text(course.parts[step.part])}</h2>"
            f"{_terms(terms[step])}{draw(course, step, loader)}</section>"
            for step in steps
        )

    opening = _terms(terms[Place(START)]) + picture(course.opening, loader)
    style = "".join(
        asset("web", "lessons", name).read_text(encoding="utf-8") for name in ("handout.css", "bars.css")
    )
    title = _text(course.title)
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f'<meta name="tokviz-format" content="1"><title>{title}: worksheet</title><style>{style}</style>'
        f'<main><header><h1>{title}: worksheet</h1><p class="name">Name</p></header>'
        f"{opening}{_paragraph(_KEY_TO_PICTURES, 'small')}{sections(asked, _prediction)}"
        f"{_new_page('tasks', 'To try in the app', sections(tried, _task))}"
        f"{_new_page('key', 'Answer key', sections(answered, _solution))}</main></html>\n"
    )


def _new_page(look: str, title: str, content: str) -> str:
    """The tasks are apart from the predictions, since their pictures hint at the answers."""
    return f'<article class="{look}"><header><h1>{title}</h1></header>{content}</article>' * bool(content)


def _prediction(course: Course, step: Place, loader: Loader) -> str:
    if step.part == GUESS:
        task = f"Draw a line wherever you think that {lesson_tokenizer(_GAME_MODEL, loader).label} cuts."
        phrases = (f'<p class="phrase" dir="auto">{_spaced(phrase)}</p>' for phrase in course.phrases)
        return _paragraph(task) + "".join(phrases)
    asked = course.lessons[step.part].prediction
    specimens = "".join(f'<p class="specimen" dir="auto">{_text(line)}</p>' for line in asked.specimens)
    options = "".join(f"<li><bdi>{_text(option)}</bdi></li>" for option in choices(asked, loader).options)
    return _paragraph(asked.question) + f'{specimens}<ul class="options">{options}</ul>'


def _task(course: Course, step: Place, loader: Loader) -> str:
    """A scene, less whatever in it is the answer to the prediction."""
    scene = (lesson := course.lessons[step.part]).scenes[step.stage]
    lines, told = scene.opening_text.splitlines(), lesson.prediction.opening_text.splitlines()
    if (left := [line for line in lines if line not in told]) != lines:
        scene = replace(scene, text="\n".join(left), passage=None)
    drawn = picture(scene, loader) if left or not lines else ""
    return _paragraph(scene.note) + drawn + _paragraph("What I found:", "small lines")


def _solution(course: Course, step: Place, loader: Loader) -> str:
    if step.part == GUESS:
        one = lesson_tokenizer(_GAME_MODEL, loader)
        return _panes([Pane(one.name, one.encode(phrase), one.label) for phrase in course.phrases])
    lesson = course.lessons[step.part]
    asked, scene = lesson.prediction, lesson.answer_scene
    right = _text(choices(asked, loader).right)
    answer = f'<p>{_text(asked.question)} <strong class="answer"><bdi>{right}</bdi></strong></p>'
    return (
        answer
        + picture(scene, loader)
        + _paragraph(scene.note)
        + _paragraph(scene.source, "small")
        + _paragraph(lesson.remember, lead="Remember")
    )


def picture(scene: Scene, loader: Loader) -> str:
    text, tokenizers = scene.opening_text, tuple(lesson_tokenizer(name, loader) for name in scene.tokenizers)
    if scene.view == "training":
        algorithm = Algorithm(scene.algorithm)
        steps = TRAINERS[algorithm][0](text)
        index = min(scene.step, len(steps) - 1)
        pane = Pane(
            "", recut("", text, steps[index]), f"After step {index}", marked=just_changed(text, steps, index)
        )
        return _panes([pane], narrate(algorithm, steps, index))
    stand_ins = " ".join(f"{one.model}: {one.note}" for one in tokenizers if one.note)
    if scene.view in charts.CHARTS:
        found = charts.CHARTS[scene.view](
            tuple(scene.languages) if scene.view in charts.OF_LANGUAGES else text, tokenizers
        )
        return _figure(charts.as_html(found.chart), f"{found.source} {stand_ins}")
    if scene.view in views.WITH_ONE:
        one = tokenizers[0]
        shown, about = views.WITH_ONE[scene.view](text, one, scene), f"With {one.label}. {one.note}"
        if scene.view == "limit":
            limit = views.opening_limit(shown)
            shown, about = (
                views.limited(shown, limit),
                f"With {one.label}, and a limit of {counted(limit, 'token')}.",
            )
    else:
        shown, about = views.WITH_ALL.get(scene.view, views.side_by_side)(text, tokenizers), ""
    return _panes(shown.panes, f"{about} {scene.credit}", with_ids=scene.show_ids)


def _panes(panes: Sequence[Pane], caption: str = "", *, with_ids: bool = False) -> str:
    rows = []
    for pane in panes:
        if (result := pane.result) is not None:
            ids = f"IDs: {' '.join(map(str, result.ids.tolist()))}." if with_ids and result.has_ids else ""
            about = " ".join(filter(None, [ids, loss(result) and f"It {loss(result)}.", pane.note]))
            rows.append(
                f'<tr><th scope="row">{_text(result.basis.marked(pane.title))}</th><td>'
                f'<p class="tokens" dir="auto" lang="{escape(pane.lang)}">{_tokens(pane, result)}</p>'
                f"{_paragraph(about, 'small')}</td>"
                f'<td class="count">{counted(result.count, "token")}</td></tr>'
            )
    return _figure(f'<table class="panes">{"".join(rows)}</table>', caption) if rows else ""


def _figure(content: str, caption: str) -> str:
    return f"<figure>{content}{_paragraph(caption, 'small')}</figure>"


def _tokens(pane: Pane, result: Tokenization) -> str:
    """A box for each token, or for several where a boundary would fall inside a character."""

    def inserted(at: int) -> str:
        return f'<span class="inserted">{_text(result[at].piece)}</span>'

    text, cells = result.text, []
    edges = {0, len(text), *result.starts.tolist(), *result.ends.tolist()} & set(boundaries(text).tolist())
    for start, end in pairwise(sorted(edges)):
        before, upto = result.starts.searchsorted([start, end + (end == len(text))]).tolist()
        empty = [at for at in range(before, upto) if result.starts[at] == result.ends[at]]
        leading, trailing = ([at for at in empty if result.starts[at] == edge] for edge in (start, end))
        count = upto - before - len(leading) - len(trailing)
        looks = [f"t{(before + len(leading)) % 5}" if count else "dropped"]
        spans = {"muted": pane.muted, "marked": pane.marked}
        looks += [look for look in spans if any(low <= start < high for low, high in spans[look])]
        shared = f"<sup>{count}</sup>" * (count > 1)
        box = f'<span class="{" ".join(looks)}">{_spaced(text[start:end])}{shared}</span>'
        cells += [*map(inserted, leading), box, *map(inserted, trailing)]
        cells.append("<br>" * ("\n" in text[start:end]))
    return "".join(cells)


def _spaced(text: str) -> str:
    """With its spaces and invisible characters shown, but an emoji or a joined word left whole."""
    letters = graphemes(text)
    shown = (letter if len(letter) > 1 and letter != "\r\n" else spelled_out(letter) for letter in letters)
    return _text("".join(shown).replace(" ", "·"))


def _terms(terms: Mapping[str, str]) -> str:
    items = " ".join(f"<b>{_text(term)}:</b> {_text(meaning)}" for term, meaning in terms.items())
    return f'<p class="small terms">{items}</p>' * bool(items)


def _paragraph(text: str, look: str = "", lead: str = "") -> str:
    opening = f"<b>{_text(lead)}:</b> " * bool(lead)
    return f'<p class="{look}" dir="auto">{opening}{_text(" ".join(text.split()))}</p>' * bool(text.strip())


def _text(text: str) -> str:
    return escape(inert(text))
