"""The keystroke socket, without a browser."""

import asyncio
import gc
import json
import struct
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import pytest
from starlette.websockets import WebSocket

from tests.ui.visit import Visit
from tokviz.ui.common import keystroke_socket
from tokviz.ui.common.session import BY_ID, Session
from tokviz.ui.common.settings import TEXT
from tokviz.ui.common.text_box import Box, Draft


def visitor(frame):
    state = Session({})
    state.boxes["text"] = Box(TEXT, Draft("text", state.id, "", "default", "0", "0"), frame)
    return state


def answer(message, origin="http://app.test:8501"):
    """The last event that comes back for one message."""
    incoming = [{"type": "websocket.connect"}, {"type": "websocket.receive", "text": message}]
    incoming.append({"type": "websocket.disconnect", "code": 1000})
    sent = []

    async def receive():
        return incoming.pop(0)

    async def send(event):
        sent.append(event)

    scope = {"type": "websocket", "headers": [(b"host", b"app.test:8501"), (b"origin", origin.encode())]}
    with ThreadPoolExecutor(1) as thread:  # Playwright keeps an event loop running in this one
        thread.submit(asyncio.run, keystroke_socket.serve(WebSocket(scope, receive, send))).result()
    return sent[-1]


def edit(session_id, insert="a"):
    state = BY_ID.get(session_id)
    draft = next(iter(state.boxes.values())).draft if state else Draft("text", "", "", "default", "0", "0")
    whole = {"base": None, "epoch": draft.epoch, "revision": insert[:9], "insert": insert, "caret": 0}
    return json.dumps({"session": session_id, "name": draft.name, "edit": whole})


@pytest.mark.parametrize("insert", ["short", "long" * 1000], ids=["on the spot", "in a thread"])
def test_each_visitor_is_answered_from_their_own_session(insert):
    one, other = visitor(lambda draft: b"one's"), visitor(lambda draft: draft.text.encode())
    assert [answer(edit(state.id, insert))["bytes"] for state in (one, other)] == [b"one's", insert.encode()]


def test_the_socket_keeps_no_session_alive():
    session_id = visitor(lambda draft: b"").id
    gc.collect()
    assert answer(edit(session_id))["reason"] == "The session has ended."


@pytest.mark.parametrize("message", ["", "[]", "{}", '{"session": []}', edit("nobody")])
def test_anything_else_closes_it_with_a_reason(message):
    closed = answer(message)
    assert (closed["type"], closed["code"]) == ("websocket.close", 1008) and closed["reason"]


@pytest.mark.parametrize("origin", ["http://other.test", "http://app.test:8502", "null"])
def test_another_sites_page_is_refused(origin):
    state = visitor(lambda draft: b"")
    assert answer(edit(state.id), origin)["type"] == "websocket.close"
    assert state.boxes["text"].draft.text == ""


def test_a_fault_is_logged_without_the_text(caplog):
    def frame(draft):
        raise KeyError(draft.text)

    state = visitor(frame)
    assert answer(edit(state.id, "my secret"))["code"] == 1011
    assert "KeyError" in caplog.text and "in frame" in caplog.text and "my secret" not in caplog.text


@pytest.mark.parametrize("name", ["compare", "lessons"])
def test_a_keystroke_loads_nothing_and_leaves_the_settings_to_the_next_run(name, monkeypatch):
    visit = Visit(name, t="llama3")
    (box,) = visit.session.boxes
    before = copy(visit.session.values), copy(visit.session.params)
    with monkeypatch.context() as patched:
        patched.setattr("tokviz.catalog.loading._loaded", {})  # as if another were chosen, and not yet loaded
        patched.setattr("tokviz.catalog.loading._read", None)
        frame = answer(edit(visit.session.id, "Hello world"))["bytes"]
    (size,) = struct.unpack_from("<I", frame)
    assert json.loads(frame[4 : 4 + size])["panes"][0]["count"] == 2
    assert (visit.session.values, visit.session.params) == before
    assert visit.run().session.values[box] == "Hello world"


def test_a_text_that_replaces_what_was_typed_wins_though_no_run_has_seen_the_typing():
    visit = Visit("compare", t="chars")
    answer(edit(visit.session.id, "typed"))
    assert visit.run(lambda: TEXT.set(TEXT.default)).text() == TEXT.default
