from types import SimpleNamespace

from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from tokviz.ui.common import uploads


def test_a_visitor_keeps_only_their_newest_files(monkeypatch):
    manager = MemoryUploadedFileManager("/upload")
    for visitor, name in [("other", "theirs"), ("me", "first"), ("me", "second"), ("me", "third")]:
        manager.add_file(visitor, UploadedFileRec(name, name, "text/plain", bytes(40)))
    run = SimpleNamespace(session_id="me", uploaded_file_mgr=manager)
    monkeypatch.setattr(uploads, "get_script_run_ctx", lambda: run)
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", 100)
    uploads.free_oldest()
    assert {visitor: list(files) for visitor, files in manager.file_storage.items()} == {
        "other": ["theirs"],
        "me": ["second", "third"],
    }
