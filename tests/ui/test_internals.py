"""Each use of what Streamlit does not document, on its real objects, so that an upgrade cannot break one."""

import asyncio
import json
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import streamlit as st
from streamlit.runtime import Runtime, RuntimeConfig
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.testing.v1 import AppTest

from tokviz.paths import asset
from tokviz.ui.common import internals


def test_a_fragments_own_run_is_told_from_a_whole_one():
    def script():
        import dataclasses

        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        from tokviz.ui.common import internals

        run = get_script_run_ctx()
        assert "fragment_ids_this_run" in [field.name for field in dataclasses.fields(run)]
        whole, run.fragment_ids_this_run = internals.in_fragment_rerun(), ["one"]
        st.session_state.told = (
            whole,
            internals.in_fragment_rerun(),
            isinstance(st.container(), internals.Container),
        )
        run.fragment_ids_this_run = None

    assert AppTest.from_function(script, default_timeout=60).run().session_state.told == (False, True, True)


def test_a_run_of_one_fragment_skips_the_others_and_the_page():
    def script():
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        from tokviz.ui.common import internals

        places = [internals.current_fragment()]
        st.fragment(lambda: places.append(internals.current_fragment()))()
        with st.container():
            st.fragment(lambda: places.append(internals.current_fragment()))()
        st.session_state.whole = [internals.run_skips(place) for place in places]
        get_script_run_ctx().fragment_ids_this_run = [places[1]]
        st.session_state.part = [internals.run_skips(place) for place in places]
        get_script_run_ctx().fragment_ids_this_run = None

    state = AppTest.from_function(script, default_timeout=60).run().session_state
    assert (state.whole, state.part) == ([False, False, False], [True, False, True])


def test_a_waiting_run_does_not_cut_short_a_callback_that_uses_the_session():
    def script():
        import streamlit as st
        from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx

        from tokviz.ui.common import internals
        from tokviz.ui.common.session import remembered

        steps = remembered("steps", None, list)

        def pressed():
            get_script_run_ctx().script_requests.request_rerun(RerunData())
            remembered("steps", None, list).append(internals.stored("name"))
            internals.store("steps", steps)
            steps.append(internals.stored("no such key", "default"))
            st.session_state.get("name")
            steps.append("Streamlit's own way no longer gives way")

        st.text_input("Name", "typed", key="name")
        st.button("Press", on_click=pressed)

    app = AppTest.from_function(script, default_timeout=60).run()
    assert app.button[0].click().run().session_state.steps == ["typed", "default"]


def test_streamlits_copy_of_an_upload_is_freed():
    def script():
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        from tokviz.ui.common import internals

        if files := st.file_uploader("Files", accept_multiple_files=True):
            internals.free_uploads([files[0].file_id])
            run = get_script_run_ctx()
            held = run.uploaded_file_mgr.get_files(run.session_id, [file.file_id for file in files])
            st.session_state.held = [file.name for file in held]

    app = AppTest.from_function(script, default_timeout=60).run()
    app.file_uploader[0].set_value([(name, b"x", "text/plain") for name in ("taken", "waiting")]).run()
    assert app.session_state.held == ["waiting"]


def test_a_session_is_dropped_once_it_has_expired(monkeypatch, tmp_path):
    async def dropped(seconds):
        monkeypatch.setattr(Runtime, "_instance", None)
        (script := tmp_path / "app.py").touch()
        stores = MemoryMediaFileStorage("/media"), MemoryUploadedFileManager("/upload")
        config = RuntimeConfig(
            script_path=str(script),
            media_file_storage=stores[0],
            uploaded_file_manager=stores[1],
            session_storage=MemorySessionStorage(ttl_seconds=seconds),
        )
        await (runtime := Runtime(config)).start()
        runtime.disconnect_session(runtime.connect_session(SimpleNamespace(client_context=None), {}))
        count = internals.drop_expired_sessions()
        runtime.stop()
        await runtime.stopped
        return count

    with ThreadPoolExecutor(1) as thread:  # Playwright keeps an event loop running in this one
        assert [thread.submit(asyncio.run, dropped(seconds)).result() for seconds in (600, 0)] == [0, 1]


def test_a_connection_to_a_socket_made_elsewhere_sends_at_once():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        internals.send_at_once()
        with socket.create_connection(listening.getsockname()), listening.accept()[0] as accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_streamlits_page_has_every_name_that_the_styles_and_scripts_use():
    ours = "".join(file.read_text(encoding="utf-8") for file in asset("web").rglob("*.*"))
    names = set(re.findall(r'data-testid="(\w+)"|"(data-test-[\w-]+)"|aria-label\^?="([\w ]+)"', ours))
    theirs = b"".join(file.read_bytes() for file in (Path(st.__file__).parent / "static").rglob("*.js"))
    assert len(names) > 15
    assert [name for name in map("".join, names) if name.encode() not in theirs] == []


def test_a_components_state_is_its_messages(monkeypatch):
    def script():
        import streamlit as st

        from tokviz.ui.common import components, internals

        components._component.cache_clear()
        components.mount("address", {}, key="probe")
        components._component.cache_clear()
        st.text(type(internals.stored("probe")).__name__)

    monkeypatch.setattr("streamlit.components.v2.manifest_scanner.scan_component_manifests", list)
    assert AppTest.from_function(script).run().text[0].value == "_WriteThrough"
    with patch.object(internals.bidi_component, "make_bidi_component_presenter"):
        internals.read_components_cheaply()
        assert AppTest.from_function(script).run().text[0].value == "dict"


def test_a_widget_is_known_to_be_in_the_browser_from_its_second_run():
    def script():
        import streamlit as st

        from tokviz.ui.common import internals

        st.text(internals.browser_sent("field"))
        st.number_input("Field", key="field")

    app = AppTest.from_function(script)
    assert [app.run().text[0].value for _ in range(2)] == ["False", "True"]


def test_a_components_data_is_not_searched_for_data_frames():
    """The search imports pandas, which Compare has no other use for."""

    def script():
        from tokviz.ui.common import components

        components._component.cache_clear()  # each app has a registry of its own
        components.mount("address", {"params": ["a"]}, key="probe")
        components._component.cache_clear()

    with (
        patch("streamlit.dataframe_util.determine_data_format") as search,
        patch("streamlit.components.v2.manifest_scanner.scan_component_manifests", list),
    ):
        [component] = AppTest.from_function(script).run().get("bidi_component")
    assert json.loads(component.proto.json) == [{"params": ["a"]}]
    search.assert_not_called()


def test_charts_wait_for_pandas_and_compare_does_without():
    """Plotly fails on a pandas that another thread has only begun to import."""
    probe = "import sys, tokviz.ui.compare.panes, tokviz.ui.compare.shorten; print('pandas' in sys.modules); "
    probe += "import tokviz.ui.common.charts; print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).split() == ["False", "True"]
