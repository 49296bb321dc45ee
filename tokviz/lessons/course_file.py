"""A course's file, which is TOML. `docs/files.md` has an example, and `course.py` has its keys.

Format 2 holds its lessons. Format 1 names them, and each is a file of its own.

In either, a name with no file means the bundled lesson.
"""

import bisect
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import MISSING, fields
from functools import cache
from pathlib import Path, PurePath
from typing import Any, NamedTuple, TypeVar

import tomli_w

from tokviz.errors import InputError, LimitError
from tokviz.files.sources import Source, Upload, first_bytes
from tokviz.lessons.checks import CourseError, Key, check
from tokviz.lessons.course import Agenda, Course, Lesson, Prediction, Scene
from tokviz.paths import asset

FORMAT = 2
MAX_BYTES = 1_000_000
_STATEMENT = re.compile(r"""^[ \t]*(\[|[\w"'. -]+=)""", re.MULTILINE)

T = TypeVar("T")


class _File(NamedTuple):
    name: str
    text: str
    content: dict[str, Any]


@cache
def bundled() -> Course:
    return _course(_parsed(asset("lessons", "course.toml")), {})


def read_path(path: Path) -> Course:
    """A course's file, with the lessons' files that it names beside it; one lesson's; or their folder."""
    index = _parsed(path / "course.toml" if path.is_dir() else path)
    folder, named = path if path.is_dir() else path.parent, index.content.get("lessons")
    beside = (
        [folder / f"{name}.toml" for name in named if isinstance(name, str)]
        if isinstance(named, list)
        else []
    )
    return _from_files([index, *(_parsed(file) for file in beside if file.is_file())])


def read_course(sources: Sequence[Source]) -> Course:
    """The same from uploads. A lesson that is named and not among them is the bundled one."""
    return _from_files(list(map(_parsed, sources)))


def read_text(name: str, text: str) -> Course:
    return read_course([Upload(name, text.encode("utf-8", "replace"))])


def write_course(course: Course) -> str:
    """One file that holds all of it."""
    lessons = [
        _table(lesson, "number", "prediction", "scenes")
        | {"prediction": _table(lesson.prediction), "scenes": list(map(_table, lesson.scenes.values()))}
        for lesson in course.lessons.values()
    ]
    content = {
        "format": FORMAT,
        "title": course.title,
        "phrases": course.phrases,
        "opening": _table(course.opening),
        "agendas": {name: _table(agenda) for name, agenda in course.agendas.items()},
        "lessons": lessons,
    }
    return "# A tokviz course. Open it on the Lessons page, or with `tokviz --course`.\n" + tomli_w.dumps(
        content
    )


def _table(item: Any, *left_out: str) -> dict[str, Any]:
    """The fields that are needed or set, with those that say what it is first."""
    kept = sorted(fields(item), key=lambda field: field.default is not MISSING)
    return {
        field.name: getattr(item, field.name)
        for field in kept
        if field.name not in left_out and (field.default is MISSING or getattr(item, field.name))
    }


def _parsed(source: Source) -> _File:
    if len(data := first_bytes(source, MAX_BYTES + 1)) > MAX_BYTES:
        raise LimitError(
            f"{source.name} is over the limit of {MAX_BYTES // 10**6} MB for a course. Shorten it."
        )
    try:
        text = re.sub("\r\n?", "\n", data.decode("utf-8-sig"))
        return _File(source.name, text, tomllib.loads(text))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source.name}, line {line}: This is not UTF-8. Save the file as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        last = f"(at line {len(text.rstrip().splitlines())}, the last)"
        reason = str(error).replace("(at end of document)", last)
        raise InputError(
            f"{source.name} is not valid TOML: {reason}. Mend that, and open it again."
        ) from error


def _from_files(files: Sequence[_File]) -> Course:
    lessons = {PurePath(file.name).stem: file for file in files if "prediction" in file.content}
    indexes = [file for file in files if "prediction" not in file.content]
    if indexes[1:]:
        raise InputError(f"{indexes[0].name} and {indexes[1].name} are both courses. Open one at a time.")
    return _course(indexes[0] if indexes else _File(files[0].name, "", {"lessons": list(lessons)}), lessons)


def _course(index: _File, files: Mapping[str, _File]) -> Course:
    """What the file leaves out, such as the agendas that format 1 lacks, is as in the bundled course."""
    content, lessons = dict(index.content), dict[str, Lesson]()
    origins: dict[object, _File] = {}
    with _naming_the_line(index, origins):
        if (version := content.pop("format", FORMAT)) not in (1, FORMAT):
            remedy = "Upgrade it" if isinstance(version, int) else "Write a number, without quotes"
            raise CourseError(("format",), f"This tokviz reads formats 1 and 2, not {version!r}. {remedy}.")
        if not isinstance(entries := content.get("lessons"), list):
            raise CourseError(
                ("lessons",), "It lists no lessons. Start from a course that the app has saved."
            )
        for at, entry in enumerate(entries):
            if isinstance(entry, str):
                origins[at] = files.get(entry) or _bundled_lesson(entry, ("lessons", at))
                entry = origins[at].content | {"name": entry}
            lesson = _lesson(entry, ("lessons", at), at + 1)
            if lessons.setdefault(lesson.name, lesson) is not lesson:
                raise CourseError(("lessons", at), f"Two lessons are named “{lesson.name}”. Rename one.")
        for name in {"opening", "phrases", "agendas"} - content.keys():
            content[name] = getattr(bundled(), name)
        content["opening"] = _built(Scene, content["opening"], ("opening",))
        if isinstance(agendas := content["agendas"], dict):
            content["agendas"] = {name: _built(Agenda, agendas[name], ("agendas", name)) for name in agendas}
        course = _built(Course, content | {"lessons": lessons}, ())
        check(course)
    return course


def _bundled_lesson(name: str, key: Key) -> _File:
    if name == "course" or name not in (file.stem for file in asset("lessons").glob("*.toml")):
        raise CourseError(
            key, f"The lesson “{name}” is in {name}.toml. Open that file together with this one."
        )
    return _parsed(asset("lessons", f"{name}.toml"))


def _lesson(entry: Any, key: Key, number: int) -> Lesson:
    if not isinstance(entry, dict) or not isinstance(entry.get("scenes"), list) or "prediction" not in entry:
        raise CourseError(key, "A lesson needs a prediction and scenes. Add what it lacks.")
    scenes: dict[str, Scene] = {}
    for at, table in enumerate(entry["scenes"]):
        scene = _built(Scene, table, (*key, "scenes", at))
        if scenes.setdefault(scene.name, scene) is not scene:
            raise CourseError((*key, "scenes", at), f"Two scenes are named “{scene.name}”. Rename one.")
    prediction = _built(Prediction, entry["prediction"], (*key, "prediction"))
    return _built(Lesson, entry | {"number": number, "prediction": prediction, "scenes": scenes}, key)


def _built(kind: type[T], table: Any, key: Key) -> T:
    import pydantic

    known = [field.name for field in fields(kind) if field.name != "number"]  # type: ignore[arg-type]
    for name in table.keys() - {*known, "number"} if isinstance(table, dict) else ():
        raise CourseError((*key, name), f"“{name}” is not a key here. Use one of: {', '.join(known)}.")
    try:
        built: T = _adapter(kind).validate_python(table)  # type: ignore[arg-type]
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        name = next((part for part in (*key, *first["loc"])[::-1] if isinstance(part, str)), "")
        if first["type"] == "missing":
            raise CourseError(key, f"“{name}” is missing here. Add it.") from error
        raise CourseError(
            (*key, *first["loc"]), f"“{name}” has the wrong kind of value. {first['msg']}."
        ) from error
    return built


@cache
def _adapter(kind: type) -> Any:
    import pydantic

    return pydantic.TypeAdapter(kind)


@contextmanager
def _naming_the_line(index: _File, origins: Mapping[object, _File]) -> Iterator[None]:
    """`origins` has the lessons that are files of their own, by their place in the course."""
    try:
        yield
    except CourseError as error:
        file, key = index, error.key
        if key[:1] == ("lessons",) and key[2:] and key[1] in origins:
            file, key = origins[key[1]], key[2:]
        raise InputError(f"{file.name}, line {_line(file, key)}: {error}") from error


def _line(file: _File, key: Key) -> int:
    """Where a key is set, or failing that its table. `tomllib` keeps no places, so it reads beginnings."""
    text, depth = file.text, _depth(file.content, key)
    starts = [0, *(match.start() for match in _STATEMENT.finditer(text, 1)), len(text)]

    def is_set_by(statement: int) -> bool:
        for end in starts[statement + 1 : statement + 6]:  # a line inside a long string may look like one
            with suppress(tomllib.TOMLDecodeError):
                return _depth(tomllib.loads(text[:end]), key) >= depth
        return True

    found = bisect.bisect_left(range(len(starts) - 1), True, key=is_set_by)
    return text.count("\n", 0, starts[found]) + 1


def _depth(content: Any, key: Key) -> int:
    """How many parts of a key lead somewhere."""
    for depth, part in enumerate(key):
        try:
            content = content[part]
        except (LookupError, TypeError):
            return depth
    return len(key)
