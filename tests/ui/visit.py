"""A visitor without a browser. The app's own components are stood in for by their data and their messages."""

import base64
import csv
import html
import io
import json
import re
import struct
import time
import zlib
from functools import partial
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

from streamlit.testing.v1 import AppTest

from tokviz.ui.common.session import session
from tokviz.ui.common.widgets import tabs

SCRIPT = """
import runpy
import streamlit as st
from tokviz.ui.common import page, shell
for call in st.session_state.pop("calls", []):
    call()
with shell.around_page():
    runpy.run_path(page.path(st.session_state["page"]))
"""


def params_of(link):
    """Read as the manual says that a link is written."""
    params = parse_qs(urlsplit(link).query, keep_blank_values=True)
    packed = params.pop("z", None)
    return params | (
        json.loads(zlib.decompress(base64.urlsafe_b64decode(packed[0] + "=="))) if packed else {}
    )


class Visit:
    dialog = ""
    """The button of a dialog that is to stay open. The tester runs whole pages, which would close it."""

    def __init__(self, name, *, online=False, own=(), **params):
        self.online = online
        self.app = AppTest.from_string(SCRIPT, default_timeout=120)
        self.app.query_params.update({k: v if isinstance(v, list) else str(v) for k, v in params.items()})
        self.app.session_state["page"] = name
        self.run(lambda: session().own.update(own))

    @property
    def session(self):
        return self.app.session_state["tokviz"]

    def go(self, name):
        self.app.session_state["page"] = name
        return self.run()

    def run(self, *calls):
        """`calls` are made as callbacks are: in the session, before the page."""
        self.app.session_state["calls"] = calls
        if self.dialog:
            self.widget(self.dialog).click()
        self.mounted, self._tabs = {}, None
        with (
            patch.dict("os.environ", HF_HUB_OFFLINE="0" if self.online else "1"),
            patch("tokviz.ui.common.components.mount", self._mount),
            patch("tokviz.ui.common.widgets.tabs", self._note_tabs),
            patch("streamlit.page_link"),
            # The tester would search every installed package for components, which takes longer than a page.
            patch("streamlit.components.v2.manifest_scanner.scan_component_manifests", list),
        ):
            faults = self.app.run().exception
        assert not [(fault.stack_trace[-2:], fault.message) for fault in faults]
        return self

    def _note_tabs(self, setting, parts, *arguments, **look):
        self._tabs = self._tabs or (setting, parts)
        tabs(setting, parts, *arguments, **look)

    def _mount(self, module, data, *, key, on_message=None, **layout):
        if isinstance(data, bytes):
            (size,) = struct.unpack_from("<I", data)
            data = json.loads(data[4 : 4 + size])
        self.mounted[key] = json.loads(json.dumps(data)), on_message

    def reloaded(self):
        """The visit after a reload, but for the texts, which the browser would bring."""
        again = Visit(self.app.session_state["page"], **self.session.address)
        return again.send("address-bar", {"resume": self.session.id, "held": self.session.held})

    @property
    def charts(self):
        return [json.loads(chart.proto.spec) for chart in self.app.get("plotly_chart")]

    def chips(self, name=""):
        """The entries that are listed, or those of one vocabulary."""
        page = "".join(one.proto.body for one in self.app.get("html"))
        part = page.partition(f'data-vocabulary="{name}"')[2].partition("</section>")[0] if name else page
        return list(map(html.unescape, re.findall('class="tv-entry">(.*?)</bdi>', part)))

    def rows(self, label):
        return list(csv.DictReader(io.StringIO(self.download(label).decode("utf-8-sig"), newline="")))

    def download(self, label):
        """The file, or None while a press would wait for it."""
        key, data = next((key, data) for key, (data, _) in self.mounted.items() if data.get("label") == label)
        return self.session.downloads[key]() if data["ready"] else None

    def data(self, key):
        return self.mounted[key][0]

    def send(self, key, message):
        receive = self.mounted[key][1]
        return self.run(lambda: receive(message))

    def type(self, text, box="text"):
        return self.send(
            f"box-{box}",
            {
                "base": None,
                "epoch": self.data(f"box-{box}")["epoch"],
                "revision": repr(text),
                "insert": text,
                "caret": 0,
            },
        )

    def text(self, box="text"):
        return self.session.boxes[box].draft.text

    def enter(self, grid, row, column, value):
        return self.send(
            f"grid-{grid}", {"edits": [[self.data(f"grid-{grid}")["done"] + 1, row, column, value]]}
        )

    def panes(self, view="compare"):
        """Each pane's count, or else its error."""
        return {one["name"]: one.get("count", one["error"]) for one in self.data(f"view-{view}")["panes"]}

    @property
    def said(self):
        return html.unescape("\n".join(re.sub("<.*?>", "", one.proto.body) for one in self.app.get("html")))

    @property
    def headlines(self):
        bodies = (one.proto.body for one in self.app.get("html"))
        return [html.unescape(re.sub("<.*?>", "", body)) for body in bodies if 'class="tv-answer"' in body]

    def wait_for(self, words):
        """Run again, as the page does by itself while it waits for a download or for training."""
        deadline = time.monotonic() + 30
        while words not in self.said:
            assert time.monotonic() < deadline, self.said
            time.sleep(0.05)
            self.run()
        return self

    def widget(self, label):
        """The first whose label begins so."""
        found = (node for node in self.app._tree if node.type != "tab" and hasattr(node, "run"))
        return next(node for node in found if getattr(node, "label", "").startswith(label))

    def set(self, label, value):
        self.widget(label).set_value(value)
        return self.run()

    def choose(self, menu, item):
        next(one for one in self.app.get("menu_button") if one.label == menu).click(item)
        return self.run()

    def press(self, label):
        self.widget(label).click()
        return self.run()

    def upload(self, label, *files):
        return self.set(label, [(name, data, "application/octet-stream") for name, data in files])

    def open(self, popover):
        """By its key."""
        self.app.session_state[popover] = True
        return self.run()

    def link(self):
        self.open("share")
        return params_of(self.widget("Link to this view").value)

    def tab(self, title):
        """Streamlit's tester cannot press a tab, so this does what the press would."""
        name = next(name for name, (its, _) in self._tabs[1].items() if its == title)
        is_open = self._tabs[1][self.session.values[self._tabs[0].param]][0] == title
        return self if is_open else self.run(partial(self._tabs[0].set, name))

    def tabs(self):
        """Open each of the page's tabs in turn."""
        if not self._tabs:
            yield None
            return
        for title in dict.fromkeys(title for title, _ in self._tabs[1].values()):
            self.tab(title)
            yield title

    def misread(self):
        """The elements in which the browser would read the user's markup as markup."""
        protos = [getattr(node, "proto", None) for node in self.app.main]
        fields = [getattr(proto, field, "") for proto in protos for field in ("body", "label", "help")]
        fields += [figure.proto.spec for figure in self.app.get("plotly_chart")]
        literal = {node.proto.body for node in self.app.text}
        return [field for field in fields if "<img src=x" in str(field) and field not in literal]
