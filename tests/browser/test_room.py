"""A presenter and three learners, each in a browser of their own. One is on a network of her own too."""

import os
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest
import requests
from playwright.sync_api import expect

from scripts import harness
from tests.browser.actions import (
    answer,
    box,
    choose,
    choose_from_menu,
    csv_rows,
    downloaded,
    go_to,
    press,
    share_link,
    upload,
)
from tests.conftest import ROOT
from tests.support import MARKUP

NAMESPACE, SUBNET = "tokviz-phone", harness.WIFI.rpartition(".")[0]
PRIVATE = "my diary"


def ip(command, check=True):
    subprocess.run(["ip", *command.split()], check=check, capture_output=True)


@pytest.fixture
def phone(browser, tmp_path):
    """A Chromium whose only link is a cable to this computer."""
    if not shutil.which("ip") or os.geteuid():
        pytest.skip("a network namespace needs root and iproute2")
    ip(f"netns delete {NAMESPACE}", check=False)
    ip(f"netns add {NAMESPACE}")
    ip(f"link add tokviz0 type veth peer name wifi netns {NAMESPACE}")
    ip(f"address add {harness.WIFI}/29 dev tokviz0")
    ip("link set tokviz0 up")
    ip(f"-n {NAMESPACE} address add {SUBNET}.2/29 dev wifi")
    ip(f"-n {NAMESPACE} link set wifi up")
    script = tmp_path / "chromium"
    script.write_text(f'#!/bin/sh\nexec ip netns exec {NAMESPACE} {harness.chromium_path()} "$@"\n')
    script.chmod(0o700)
    with browser.browser_type.launch(executable_path=script, args=harness.QUIET) as launched:
        yield launched
    ip("link delete tokviz0")
    ip(f"netns delete {NAMESPACE}")


@contextmanager
def off_the_wifi():
    """She comes back under another address, so her old sockets are dead, and neither end was told."""
    ip(f"-n {NAMESPACE} address flush dev wifi")
    yield
    ip(f"-n {NAMESPACE} address add {SUBNET}.3/29 dev wifi")


@pytest.fixture
def person(browser):
    """Open an address in a new profile. `page.heard` has all that its sockets have received."""
    faults = []

    def person(url, engine=browser, width=1280):
        page = stack.enter_context(engine.new_context(viewport={"width": width, "height": 720})).new_page()
        page.heard = []
        page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda data: page.heard.append(str(data)))
        )
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(url)
        harness.settle(page)
        return page

    with ExitStack() as stack:
        yield person
    assert not faults


def has_heard(page, words):
    return any(words in frame for frame in page.heard)


def bars(page):
    return [" ".join(row.split()) for row in page.locator(".tv-bars tr").all_inner_texts()[1:]]


def nickname(page):
    return page.get_by_text("Following the presenter, as").inner_text().partition(", as ")[2].rstrip(".")


def jump(presenter, lesson):
    presenter.get_by_role("button", name="Menu").click()
    choose(presenter, "Lesson", lesson)
    expect(presenter.get_by_role("heading", level=1)).to_contain_text(lesson)


@pytest.mark.sweep
def test_a_vote_a_game_and_sentences_through_a_reload_and_a_lost_connection(phone, person, tmp_path):
    with harness.serving(
        "--host", harness.WIFI, "--offline", env={"TOKVIZ_CACHE_DIR": str(tmp_path)}
    ) as server:
        address, secret = server.presenter.split("?presenter=")
        ann, teacher = person(address), person(server.presenter)
        assert "Start the room" not in ann.content() and not has_heard(ann, "Start the room")
        box(ann).fill(PRIVATE)
        teacher.get_by_role("button", name="Start the room").click()
        assert secret not in share_link(teacher)
        teacher.keyboard.press("Escape")
        teacher.get_by_role("button", name="Projector").click()
        expect(teacher.get_by_test_id("stMain").get_by_alt_text(f"QR code for {address}")).to_be_visible()
        learners = ann, bo, cy = ann, person(address), person(address, phone, 390)
        expect(teacher.get_by_text("3 here")).to_be_visible()

        teacher.keyboard.press("PageDown")
        for learner, option in zip(learners, "949", strict=True):
            learner.wait_for_url("**lesson=units&stage=predict*")
            press(learner, option)
        expect(answer(teacher)).to_have_text("3 of 3 have answered.")
        assert bars(teacher) == []
        names = list(map(nickname, learners))
        bo.reload()
        expect(bo.get_by_text("Your vote: 4.")).to_be_visible()
        press(bo, "35")
        expect(bo.get_by_text("Your vote: 35.")).to_be_visible()

        for key in ("PageUp", "PageDown", "PageUp"):  # she goes her own way, and leads nobody
            ann.keyboard.press(key)
        expect(box(ann)).to_have_value(PRIVATE)
        with off_the_wifi():
            press(teacher, "Reveal")
            expect(bo.get_by_text("The answer: 9 (you said 35)")).to_be_visible()
            assert bars(teacher) == bars(bo) == ["2 0", "4 0", "9 ✓ 2", "35 1"]
            assert bars(cy) == []
        expect(cy.get_by_text("The answer: 9 (you were right)")).to_be_visible(timeout=60_000)
        assert list(map(nickname, (bo, cy))) == names[1:]

        jump(teacher, "Guess the cuts")
        teacher.get_by_role("textbox", name="Phrase").fill("1234567")  # 123|456|7
        expect(box(ann)).to_have_value(PRIVATE)
        press(ann, "Follow the presenter")
        for learner, gaps in zip(learners, ([3, 6], [3], [1, 3]), strict=True):
            for gap in gaps:
                learner.get_by_role("button", name=f"between {gap} and {gap + 1}").click()
            press(learner, "Send")
        expect(answer(teacher)).to_contain_text("3 of 3 have answered.")
        marks = teacher.locator(".gap").evaluate_all("gaps => gaps.map((gap) => gap.dataset.marks)")
        assert marks == ["1", "", "3", "", "", "1"] and not has_heard(bo, '"found"')
        press(teacher, "Reveal")
        expect(answer(cy)).to_have_text("33%: you found 1 of Llama 3’s 2 cuts, with 1 wrong mark.")
        expect(teacher.locator(".gap[data-outcome=found]")).to_have_count(2)
        assert bars(teacher) == [f"1. {names[0]} 100", f"2. {names[1]} 50", f"3. {names[2]} 33"]

        go_to(ann, "Compare")
        teacher.goto(f"{address}?projector=1&lesson=premium&stage=yours")
        press(ann, "Go to the presenter's step")
        for learner, text in ((ann, f"={MARKUP}"), (bo, "Something rude")):
            learner.wait_for_url("**stage=yours*")
            box(learner).fill(text)
            press(learner, "Send to the presenter")
        review = teacher.get_by_role("button", name="Review: 2 waiting")
        expect(review).to_be_visible()
        assert not has_heard(teacher, "Something rude")
        review.click()
        teacher.get_by_role("button", name="Show").first.click()
        expect(cy.locator(".tv-bars")).to_contain_text(f"{names[0]} ={MARKUP}")
        assert not any(has_heard(page, "Something rude") for page in (ann, cy))
        assert not any(has_heard(page, PRIVATE) for page in (teacher, bo, cy))
        assert not any(has_heard(page, secret) or secret in page.url for page in (teacher, *learners))

        teacher.keyboard.press("Escape")
        teacher.get_by_role("button", name="Menu").click()
        rows = csv_rows(downloaded(teacher, "Results as CSV"))
        said = ["9", "35", "9", "123|456|7", "123|4567", "1|23|4567", f"'={MARKUP}"]
        assert sorted((row["nickname"], row["answer"]) for row in rows) == sorted(
            zip(names * 3, said, strict=False)
        )
        press(teacher, "End the room")
        expect(bo.get_by_text("The presenter has ended the room.")).to_be_visible()
        choose_from_menu(teacher, "Start the room", "Carry on, with the 7 answers so far")
        expect(bo.get_by_text(f"Following the presenter, as {names[1]}.")).to_be_visible()


def test_a_learner_cannot_lead_by_the_presenters_addresses_or_messages(person, tmp_path):
    with harness.serving("--shared", "--offline", env={"TOKVIZ_CACHE_DIR": str(tmp_path)}) as server:
        refused = requests.get(f"{server.url}/lessons?presenter=guess", timeout=30)
        assert refused.status_code == 403 and not refused.cookies
        learner = person(f"{server.url}/lessons?notes=1&lesson=numbers")
        last_room = {"step": "ids/try", "agenda": "all", "time": time.time() * 1000}
        learner.evaluate("last => localStorage.setItem('tokviz:1:room', JSON.stringify(last))", last_room)
        learner.reload()
        expect(learner.get_by_text("Where does Llama 3 split this number?")).to_be_visible()
        teacher = person(server.presenter)
        teacher.get_by_role("button", name="Start the room").click()
        expect(learner.get_by_text("Following the presenter")).to_be_visible()
        learner.goto(f"{server.url}/lessons?lesson=guess&projector=1")
        press(learner, "Next")
        expect(learner.get_by_text("The presenter is at Start.")).to_be_visible()
        assert "lesson=" not in teacher.url
        assert not any(has_heard(learner, words) for words in ("Reveal", "End the room", "Results as CSV"))


@pytest.mark.sweep
def test_after_a_restart_the_class_carries_on_with_the_teachers_course(person, tmp_path):
    options = {"port": harness.free_port(), "env": {"TOKVIZ_CACHE_DIR": str(tmp_path)}}
    with harness.serving("--shared", **options) as server:
        teacher, learner = person(old_link := server.presenter), person(f"{server.url}/lessons")
        teacher.get_by_role("button", name="Course").click()
        upload(teacher, "mine.toml", (ROOT / "tests/lessons/released/numbers.toml").read_bytes())
        teacher.keyboard.press("Escape")
        teacher.get_by_role("button", name="Start the room").click()
        for _ in range(2):
            teacher.keyboard.press("PageDown")
        learner.wait_for_url("**lesson=mine&stage=digits*")
        box(learner).fill(PRIVATE)
    with harness.serving("--shared", **options) as server:
        late = person(f"{server.url}/lessons")
        late.wait_for_url("**lesson=mine&stage=digits*")
        expect(teacher.get_by_role("button", name="Room: 2 here")).to_be_visible()
        expect(box(learner)).to_have_value(PRIVATE)
        teacher.keyboard.press("PageDown")
        learner.wait_for_url("**lesson=mine&stage=commas*")
        assert requests.get(old_link, timeout=30).status_code == 403
        teacher.context.close()
    with harness.serving("--shared", "--course", str(ROOT / "tests/lessons/released"), **options) as server:
        page = person(f"{server.url}/lessons?lesson=numbers&stage=digits")
        expect(page.locator(".tv-remark")).to_contain_text("Llama 3 and GPT-4o group digits")
