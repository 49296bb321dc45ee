"""Every use of what Streamlit does not document. `tests/ui/test_internals.py` tries each on a real runtime.

`assets/web/streamlit.js` does the same for its page.
"""

import gc
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from streamlit.components.v2.bidi_component import main as bidi_component
from streamlit.delta_generator import DeltaGenerator as Container
from streamlit.navigation.page import StreamlitPage as Page
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState
from streamlit.runtime.state import get_session_state

__all__ = [
    "Container",
    "Page",
    "browser_sent",
    "current_fragment",
    "drop_expired_sessions",
    "free_uploads",
    "in_fragment_rerun",
    "read_components_cheaply",
    "run_skips",
    "send_at_once",
    "store",
    "stored",
]


def stored(key: str, default: Any = None) -> Any:
    """What `st.session_state` has, without giving way to a newer run as each use of that does.

    A callback that is cut short loses its click, and a run that is cut between acting on a click and noting
    it acts twice. No lock is needed: with `runner.fastReruns` off, a session has one script thread.
    """
    try:
        return get_session_state()._state[key]
    except KeyError:
        return default


def store(key: str, value: object) -> None:
    get_session_state()._state[key] = value


def browser_sent(key: str) -> bool:
    """Whether this run began with the browser's value for a widget. Ask before the widget is drawn."""
    state = get_session_state()._state
    return state._get_widget_id(key) in state._new_widget_state


def read_components_cheaply() -> None:
    """Have a component's state be just its messages.

    Streamlit defines a class at every read of one, to let it be written to. That takes 8% of a lesson's
    run, and each class is a cycle to collect.
    """

    def presenter(messages_id: str, *_: object) -> Callable[[object, Any], object]:
        return lambda _, state: {
            sent["event"]: sent.get("value") for sent in state._new_widget_state.get(messages_id) or ()
        }

    bidi_component.make_bidi_component_presenter = presenter  # type: ignore[attr-defined, assignment]


def in_fragment_rerun() -> bool:
    """Whether a fragment is running without the rest of its page."""
    run = get_script_run_ctx()
    return bool(run and run.fragment_ids_this_run)


def current_fragment() -> str | None:
    """The ID of the fragment that is being drawn, if one is."""
    return ThreadState.get().fragment_id


def run_skips(fragment: str | None) -> bool:
    """Whether this run is of other fragments than the one with this ID. None is the page around them."""
    run = get_script_run_ctx()
    return bool(run and run.fragment_ids_this_run and fragment not in run.fragment_ids_this_run)


def free_uploads(file_ids: Iterable[str]) -> None:
    """Streamlit keeps its own copy of a file until its cross is clicked or the session ends."""
    if run := get_script_run_ctx():
        for file_id in file_ids:
            run.uploaded_file_mgr.remove_file(run.session_id, file_id)  # type: ignore[attr-defined]


def drop_expired_sessions() -> int:
    """How many were dropped. Left alone, Streamlit drops them only when another visitor leaves.

    Call it on the event loop, as the store has no lock.
    """
    store = Runtime.instance()._session_mgr._session_storage._cache  # type: ignore[attr-defined]
    return len(store.expire())


def send_at_once() -> None:
    """Turn off Nagle's algorithm, which holds the end of an answer back for up to 40 ms.

    asyncio does that only for sockets that it made itself, and Streamlit has no setting for it and does not
    hand its socket out. Connections inherit the option from the listening socket.
    """
    for candidate in gc.get_objects():
        if type(candidate) is socket.socket:
            with suppress(OSError):  # not a TCP socket, or closed
                candidate.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
