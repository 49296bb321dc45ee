"""The workshop: lessons read from `assets/lessons/`, with every answer worked out afresh."""

from tokviz.lessons.course import Course, Lesson, Scene, right_answer
from tokviz.lessons.guessing import score

__all__ = ["Course", "Lesson", "Scene", "right_answer", "score"]
