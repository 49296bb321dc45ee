"""Lessons: a workshop on tokenization, a step at a time, for a laptop or a projector."""

from tokviz.lessons.course import PREDICT, REMEMBER
from tokviz.ui.lessons import navigation, slides

place = navigation.current()
navigation.show_bar(place)
if place.part == navigation.GUESS:
    slides.guess()
elif place.lesson is None:
    slides.opening()
elif place.stage == PREDICT:
    slides.predict(place.lesson)
elif place.stage == REMEMBER:
    slides.remember(place.lesson)
else:
    slides.reveal(place.lesson, place.lesson.scenes[place.stage])
