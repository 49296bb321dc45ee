from concurrent.futures import ThreadPoolExecutor

import pytest

from tokviz.errors import InputError, LimitError
from tokviz.lessons.course import Place
from tokviz.lessons.course_file import bundled
from tokviz.lessons.room import MAX_ANSWERS, MAX_PEOPLE, Plan, Review, Room

ASKED, GAME = Place("units", "predict"), Place("guess")


def at(place):
    return Plan(bundled(), "all", place)


@pytest.fixture
def room():
    room = Room()
    room.open(at(ASKED))
    return room


def vote_in(room):
    return room.vote(ASKED, "How many?", ["2", "9"], "9")


def test_a_full_room_votes_at_once_and_each_counts_once(room):
    def take_part(number):
        for option in ("9", "2" if number % 4 else "9"):
            room.answer(room.join(f"visitor {number}"), vote_in(room), option)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(take_part, range(MAX_PEOPLE)))
    assert vote_in(room).tally == {"2": 150, "9": 50}
    with pytest.raises(LimitError, match="the limit is 200"):
        room.join("one more")


def test_a_vote_ends_at_the_reveal_or_with_the_answer_and_redraws_only_the_presenter(room):
    ann, vote, before = room.join("a"), vote_in(room), room.revision(presenter=False)
    room.answer(ann, vote, "2")
    assert room.revision(presenter=False) == before < room.revision(presenter=True)
    room.lead(at(Place("units", "cuts")))
    room.lead(at(ASKED))
    with pytest.raises(InputError, match="too late"):
        room.answer(ann, vote, "9")
    room.reveal(vote, False)
    room.answer(ann, vote, "9")
    assert [(row["answer"], row["points"]) for row in room.results()] == [("9", 100)]


def test_limits_of_rate_and_text(room):
    ann = room.join("a")
    with pytest.raises(LimitError, match="201 characters; the limit is 200"):
        room.send(ann, ASKED, "a" * 201, "")
    for _ in range(MAX_ANSWERS):
        room.answer(ann, vote_in(room), "2")
    with pytest.raises(LimitError, match="30 answers a minute"):
        room.send(ann, ASKED, "a", "")
    room.answer(room.join("b"), vote_in(room), "2")


def test_only_the_words_that_the_presenter_read_are_let_through(room):
    ann = room.join("a")
    room.send(ann, ASKED, "Hola", "Spanish")
    (read,) = room.sentences()
    room.send(ann, ASKED, "Something rude", "Spanish")
    room.review(read, Review.SHOWN)
    assert room.sentences([Review.SHOWN]) == room.results() == []
    room.review(room.sentences()[0], Review.SHOWN)
    room.send(ann, ASKED, "Something rude", "Spanish")  # a second tap
    assert room.sentences([Review.SHOWN])
    shown = room.revision(presenter=False)
    room.send(ann, ASKED, "Ruder", "Spanish")
    assert room.sentences([Review.SHOWN]) == [] and room.revision(presenter=False) > shown


def test_the_scoreboard_adds_up_the_revealed_rounds(room, load):
    ann, bo = room.join("a"), room.join("b")
    room.lead(at(GAME))
    first = room.play(GAME, "Llama 3", load("llama3").encode("1234567"))  # 123|456|7
    room.answer(ann, first, [3, 6])
    room.answer(bo, first, [1, 3])
    assert (first.tally, room.scoreboard()) == ({1: 1, 3: 2, 6: 1}, {})
    room.reveal(first)
    second = room.play(GAME, "Llama 3", load("llama3").encode("strawberry"))  # str|aw|berry
    room.answer(bo, second, [3, 5])
    room.reveal(second)
    assert list(room.scoreboard().items()) == [(bo, 133), (ann, 100)]
    assert (room.results()[1]["answer"], room.results()[1]["right_answer"]) == ("1|23|4567", "123|456|7")


def test_results_outlast_the_room_until_the_next(room):
    ann = room.join("a")
    room.answer(ann, vote := vote_in(room), "2")
    room.close()
    with pytest.raises(InputError, match="has ended"):
        room.answer(ann, vote, "9")
    room.open(at(ASKED), afresh=False)
    assert [row["nickname"] for row in room.results()] == [room.join("a")]
    room.close()
    room.open(at(ASKED))
    assert room.results() == []
