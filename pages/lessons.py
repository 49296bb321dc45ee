"""Lessons: a workshop on tokenization, a step at a time, for a laptop, a projector or a whole room."""

from tokviz.ui.common import method
from tokviz.ui.lessons import bar, editor, navigation, notes, room, steps

workshop = navigation.current()
bar.show(workshop)
if room.shows_notes(workshop):
    notes.show(workshop)
else:
    editor.show(workshop)
    steps.show(workshop)
method.fold("Every count and right answer is computed from the step’s own text, with the model’s tokenizer.")
