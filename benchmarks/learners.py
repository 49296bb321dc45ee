"""Visitors without a browser: each sends what one would, and reads the answers."""

import asyncio
import json
import struct
import uuid
from typing import Any

import requests
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect


async def socket(url: str, path: str, cookies: str = "") -> ClientConnection:
    address = f"{url.replace('http', 'ws')}/{path}"
    return await connect(address, max_size=None, proxy=None, additional_headers={"Cookie": cookies})


class Learner:
    """Types at the end of a page's text box: on the keystroke socket if it has one, else by its fragment."""

    def __init__(self, url: str, stream: ClientConnection, line: ClientConnection) -> None:
        self._url, self._stream, self._line = url, stream, line
        self._session = ""
        self._uploaders: dict[str, str] = {}
        self._box: dict[str, Any] = {}
        self._rerun = BackMsg()
        self.components: dict[str, tuple[str, Any]] = {}
        """The ID and data of each of the last run's, by name."""
        self.buttons: dict[str, str] = {}
        """Their IDs, by label."""
        self.length = 0
        self.said = ""
        """The text of the last run."""

    @classmethod
    async def join(cls, url: str, page: str, cookies: str = "") -> "Learner":
        paths = ("_stcore/stream", "tokviz-web/direct")
        learner = cls(url, *[await socket(url, path, cookies) for path in paths])
        await learner.open(page)
        return learner

    async def open(self, page: str) -> None:
        opening = BackMsg()
        opening.rerun_script.page_name = page
        await self._run(opening)

    async def press(self, label: str) -> None:
        request = self._request()
        request.rerun_script.widget_states.widgets.add(id=self.buttons[label], trigger_value=True)
        await self._run(request)

    async def send(self, component: str, message: object) -> None:
        """What one of the app's own components sends."""
        request, (identity, _) = self._request(), self.components[f"tokviz.{component}"]
        widgets, events = request.rerun_script.widget_states.widgets, [{"event": "message", "value": message}]
        widgets.add(id=identity, json_value="{}")
        widgets.add(id=_make_trigger_id(identity, "events"), json_trigger_value=json.dumps(events))
        await self._run(request)

    def _request(self) -> BackMsg:
        request = BackMsg()
        request.rerun_script.page_script_hash = self._rerun.rerun_script.page_script_hash
        return request

    async def upload(self, label: str, name: str, data: bytes) -> None:
        """Into the uploader of the open page whose label begins so."""
        file_id, browser = uuid.uuid4().hex, requests.Session()
        token = browser.get(f"{self._url}/_stcore/health").cookies["_streamlit_xsrf"]
        address = f"{self._url}/_stcore/upload_file/{self._session}/{file_id}"
        browser.put(address, files={"file": (name, data)}, headers={"X-Xsrftoken": token}).raise_for_status()
        request = self._request()
        widget = next(widget for whole, widget in self._uploaders.items() if whole.startswith(label))
        state = request.rerun_script.widget_states.widgets.add(id=widget).file_uploader_state_value
        state.uploaded_file_info.add(file_id=file_id, name=name, size=len(data))
        await self._run(request)

    async def leave(self) -> None:
        await self._stream.close()
        await self._line.close()

    async def type(self, keys: str) -> None:
        """Returns once every pane has its count for the new text."""
        expected = self.length + len(keys)
        edit = {"base": self._box["revision"], "revision": str(expected), "insert": keys}
        edit |= {"start": self.length, "end": self.length, "caret": expected}
        if self._box["direct"]:
            message = json.dumps(self._box | {"text": None, "edit": edit}, ensure_ascii=False)
            await self._line.send(message)
            while self._read(await self._line.recv(decode=False)):
                await asyncio.sleep(0.15)  # as the browser asks again for a pane that is counting
                await self._line.send(json.dumps(self._box | {"text": None, "edit": edit | {"insert": ""}}))
        else:
            trigger = self._rerun.rerun_script.widget_states.widgets[-1]
            trigger.json_trigger_value = json.dumps([{"event": "message", "value": edit}])
            await self._run(self._rerun)
        self._box["revision"] = edit["revision"]
        assert self.length == expected

    async def _run(self, request: BackMsg) -> None:
        await self._stream.send(request.SerializeToString())
        rerun, self.said = self._rerun.rerun_script, ""
        while True:
            message = ForwardMsg.FromString(await self._stream.recv(decode=False))
            component = message.delta.new_element.bidi_component
            if message.HasField("script_finished"):
                return
            assert not message.delta.new_element.HasField("exception"), message.delta.new_element.exception
            self.said += message.delta.new_element.html.body
            if component.json:
                self.components[component.component_name] = component.id, json.loads(component.json)[0]
            if message.HasField("new_session"):
                self._session = message.new_session.initialize.session_id
            elif (uploader := message.delta.new_element.file_uploader).id:
                self._uploaders[uploader.label] = uploader.id
            elif (button := message.delta.new_element.button).id:
                self.buttons[button.label] = button.id
            elif message.HasField("navigation"):
                rerun.page_script_hash = message.navigation.page_script_hash
            elif component.component_name == "tokviz.view.view":
                self._read(component.bytes)
            elif component.component_name == "tokviz.editor.editor" and not self._box:
                [self._box], rerun.fragment_id = json.loads(component.json), message.delta.fragment_id
                rerun.widget_states.widgets.add(id=component.id, json_value="{}")
                rerun.widget_states.widgets.add(id=_make_trigger_id(component.id, "events"))

    def _read(self, frame: bytes) -> bool:
        """Returns whether a pane is still counting."""
        (size,) = struct.unpack_from("<I", frame)
        view = json.loads(frame[4 : 4 + size])
        assert all(pane.get("count") or pane["counting"] for pane in view["panes"])
        self.length = view["texts"][0]["length"]
        return any(pane["counting"] for pane in view["panes"])
