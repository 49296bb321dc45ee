"""Bounds the memory that one visitor's uploads take."""

from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from tokviz.limits import MAX_FILE_BYTES


def free_oldest() -> None:
    """Keep the newest 100 MB. Streamlit keeps every file until its cross is clicked or the session ends."""
    run = get_script_run_ctx()
    if run and isinstance(run.uploaded_file_mgr, MemoryUploadedFileManager):
        held = 0
        for file in reversed(list(run.uploaded_file_mgr.file_storage.get(run.session_id, {}).values())):
            held += len(file.data)
            if held > MAX_FILE_BYTES:
                run.uploaded_file_mgr.remove_file(run.session_id, file.file_id)
