"""`tokviz handout`: a course's worksheet and answer key."""

import argparse
from pathlib import Path

from tokviz.cli.common import complain, writing
from tokviz.errors import InputError
from tokviz.lessons import agendas, course_file, editing, stand_ins
from tokviz.lessons.handout import handout


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Without a default, so that `tokviz --course FILE handout` works too.
    parser.add_argument(
        "--course", type=Path, default=argparse.SUPPRESS, metavar="FILE", help="default: the bundled course"
    )
    parser.add_argument("--agenda", default=agendas.EVERYTHING, metavar="NAME", help="only its lessons")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="one HTML file, to print")


def run(options: argparse.Namespace) -> None:
    course = course_file.read_path(options.course) if options.course else course_file.bundled()
    if options.agenda not in (names := agendas.labels(course)):
        raise InputError(f"The course has no agenda “{options.agenda}”. Choose from: {', '.join(names)}.")
    page = handout(course, options.agenda, stand_ins.on_own_computer)
    with writing(options.out):
        options.out.write_text(page, encoding="utf-8")
    for caution in editing.cautions(course):
        complain(caution)
