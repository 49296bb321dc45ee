"""The workshop: a course of lessons whose answers are computed, its handout, and the room that follows it."""

from tokviz.lessons.course import Course, Lesson, Scene
from tokviz.lessons.course_file import read_course, write_course
from tokviz.lessons.guessing import score
from tokviz.lessons.predictions import right_answer
from tokviz.lessons.room import Room

__all__ = ["Course", "Lesson", "Room", "Scene", "read_course", "right_answer", "score", "write_course"]
