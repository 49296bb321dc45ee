"""Downloads that go well, slowly and wrong in each way, against a server of our own."""

import errno
import hashlib
import os
import subprocess
import sys
import time
from dataclasses import replace
from email.utils import formatdate
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import pytest

import tokviz
from scripts.harness import free_port
from tests.mock_hub import BODY, FIRST_COMMIT, hub_environment, mock_hub, tiny_tokenizer
from tests.tiny_model import redirect
from tokviz.catalog import (
    Entry,
    catalog,
    downloads,
    is_available,
    jobs,
    load_entry,
    loading,
    resolve,
    templates,
    transfer,
)
from tokviz.catalog import hub as hub_files
from tokviz.errors import Cause, InputError, LimitError, TokvizError, UnavailableError

SHA256 = hashlib.sha256(BODY).hexdigest()
NEWER = tiny_tokenizer(["?", "two", "one"])
WORDS = b"[UNK]\n[CLS]\n[SEP]\n[PAD]\n[MASK]\nOne\none\n"
CHAT = {"tokenizer_config.json": {}, "chat_template.jinja": b"{{ messages[0].content }}"}
CONFIG = "tokenizer_config.json"

REPO = Entry("team/tiny", repo="team/tiny", verified=False)
HASHED = Entry("tiny", models=("Tiny",), repo="team/tiny", file="tokenizer.json", sha256=SHA256)
PINNED = replace(HASHED, revision=FIRST_COMMIT)


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """The server, with empty caches and nothing loaded."""
    monkeypatch.setattr(loading, "_loaded", {})
    monkeypatch.setattr(jobs, "_jobs", {})
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path / "tiktoken"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    monkeypatch.delenv("HF_HUB_DOWNLOAD_TIMEOUT", raising=False)
    with mock_hub() as server:
        redirect(server, tmp_path, monkeypatch)
        server.behaviour["tiny"] = "good"
        yield server


@pytest.fixture
def by_url(hub):
    return Entry("tiny", publisher="Google", url=f"{hub.url}/files/tiny", sha256=SHA256)


@pytest.fixture(params=["url", "repo", "hashed", "pinned"])
def entry(request, by_url):
    return {"url": by_url, "repo": REPO, "hashed": HASHED, "pinned": PINNED}[request.param]


@pytest.fixture
def offline(monkeypatch):
    """Load as a new process would, with no network."""

    def offline(entry):
        with monkeypatch.context() as patch:
            patch.setenv("HF_HUB_OFFLINE", "1")
            patch.setattr(loading, "_loaded", {})
            return load_entry(entry)

    return offline


@pytest.fixture
def full_disk(monkeypatch):
    def write_half(path, data):
        with path.open("wb") as file:
            file.write(data[: len(data) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    return lambda: monkeypatch.setattr(Path, "write_bytes", write_half)


def failure(entry, load=load_entry):
    with pytest.raises(UnavailableError) as raised:
        load(entry)
    return raised.value


def two(tokenizer):
    return tokenizer.ids("two").item()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def bodies_sent(hub):
    return [line.rpartition("/")[2] for line in hub.requests if line.startswith("GET /team")]


def wait_for(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("It never happened.")


@pytest.mark.parametrize(
    ("behaviour", "cause", "remedy"),
    [
        ("forbidden", Cause.FORBIDDEN, "proxy"),
        ("limited", Cause.RATE_LIMITED, "Try again in 42 seconds"),
        ("unavailable", Cause.SERVER_ERROR, "unavailable (503)"),
        ("silent", Cause.OFFLINE, "nothing arrived"),
        ("slow", Cause.OFFLINE, "nothing arrived"),
        ("cut", Cause.OFFLINE, "broke off"),
        ("garbled", Cause.DAMAGED, "not the published file"),
    ],
)
def test_each_failure_has_its_cause_and_leaves_nothing(
    hub, entry, behaviour, cause, remedy, tmp_path, monkeypatch
):
    hub.behaviour["tiny"] = behaviour
    with monkeypatch.context() as impatient:
        if behaviour in ("silent", "slow"):
            impatient.setattr(transfer, "TIMEOUT_SECONDS", 0.2)
        error = failure(entry)
    assert error.cause is cause and remedy in str(error)
    assert not files_in(tmp_path) and not is_available(entry)
    hub.behaviour["tiny"] = "good"
    assert two(load_entry(entry)) == 2


@pytest.mark.parametrize(
    ("name", "cause", "remedy"),
    [
        ("team/gated", Cause.GATED, "Accept its terms"),
        ("team/absent", Cause.NOT_FOUND, "was not found on the Hub"),
        ("team/lost", Cause.NOT_FOUND, "was not found on the Hub"),
        ("team/bad.git", Cause.NOT_FOUND, "was not found on the Hub"),
        ("team/throttled", Cause.RATE_LIMITED, "in 17 seconds. With HF_TOKEN"),
        ("team/bare", Cause.NOT_A_TOKENIZER, "holds no tokenizer file"),
        ("team/portal", Cause.NOT_A_TOKENIZER, "is not a tokenizer"),
        ("team/captive", Cause.OFFLINE, "sign-in page"),
        ("hf.co/team/good/tree/nowhere", Cause.NOT_FOUND, "no such branch"),
        ("hf.co/team/good/blob/main/none.json", Cause.NOT_FOUND, "has no file none.json"),
    ],
)
def test_what_only_the_hub_can_say(name, cause, remedy):
    error = failure(name, tokviz.load)
    assert error.cause is cause and remedy in str(error)


@pytest.mark.parametrize(
    "place", ["blob/main//etc/passwd", "blob/main/C:x.json", "tree/%2Ftmp", "tree/main//a"]
)
def test_an_address_cannot_lead_out_of_the_cache(hub, place):
    with pytest.raises(InputError, match="not a place in a repo"):
        tokviz.load(f"https://huggingface.co/team/good/{place}")
    assert not hub.requests


def test_a_sign_in_page_is_not_a_changed_file(hub, by_url):
    hub.behaviour["tiny"] = "portal"
    assert {failure(one).cause for one in (by_url, HASHED, PINNED)} == {Cause.DAMAGED}


def test_retry_after_may_be_a_date_or_nonsense():
    def advice(value):
        return str(transfer.refused("x", "y", 503, {"Retry-After": value}))

    assert "in 60 minutes" in advice(formatdate(time.time() + 3599, usegmt=True))
    assert all("a few minutes" in advice(value) for value in ("", "soon", "-1", "9" * 400, formatdate(0)))


def test_a_host_is_named_by_its_publisher(by_url):
    error = failure(replace(by_url, url=f"http://127.0.0.1:{free_port()}/files/tiny"))
    assert error.cause is Cause.OFFLINE and "Google's download host" in str(error)


def test_only_openais_files_go_into_tiktokens_cache(by_url, tmp_path):
    assert downloads.download(by_url, lambda *_: None).parent == tmp_path / "tokenizers"
    assert (
        downloads.download(replace(by_url, format="openai"), lambda *_: None).parent == tmp_path / "tiktoken"
    )


def test_offline_mode_asks_nobody(hub, entry, offline):
    assert (failure(entry, offline).cause, hub.requests) == (Cause.OFFLINE, [])


@pytest.mark.parametrize("behaviour", ["flaky", "redirected", "compressed"])
def test_a_file_arrives_in_other_ways(hub, entry, behaviour, offline):
    hub.behaviour["tiny"], reports = behaviour, []
    load_entry(entry, lambda *report: reports.append(report))
    assert two(offline(entry)) == 2 and reports[-1] == (len(BODY), len(BODY))


def test_a_slow_download_reports_each_piece_and_so_never_stalls(hub, entry, monkeypatch):
    """The next piece comes only once the job has seen the last, and ten seconds pass between them."""
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: clock.now))
    hub.behaviour["tiny"] = "trickling"
    job = jobs.start(entry)
    for done in range(64, len(BODY), 64):
        wait_for(lambda done=done: job.done >= done)
        clock.now += 10
        assert (job.done, job.total, job.error) == (done, len(BODY), None)
        hub.step.release()
    wait_for(lambda: job.ended)
    assert clock.now > jobs.STALL_SECONDS and two(job.result) == 2


def test_a_stalled_job_ends_and_can_be_retried(hub, entry, monkeypatch):
    hub.behaviour["tiny"] = "slow"
    job = jobs.start(entry)
    assert job.error is None
    with monkeypatch.context() as impatient:
        impatient.setattr(jobs, "STALL_SECONDS", -1)
        assert "nothing arrived" in str(job.error)
        jobs.forget(entry)
    assert jobs.find(entry) is None
    hub.release.set()
    wait_for(lambda: job.result)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_job_that_crashes_ends(monkeypatch):
    monkeypatch.setattr(jobs, "load_entry", lambda entry, progress: (progress(1, 1), 1 / 0))
    job = jobs.start(REPO)
    wait_for(lambda: job.ended)
    assert "ZeroDivisionError" in str(job.error)


def test_entries_that_share_a_file_download_and_read_it_once(hub, entry):
    hub.behaviour["tiny"] = "slow"
    both = [jobs.start(one) for one in (entry, replace(entry, name="twin"))]
    hub.release.set()
    wait_for(lambda: all(job.ended for job in both))
    first, twin = (job.result for job in both)
    assert (first.name, twin.encode("one").tokenizer) == (entry.name, "twin")
    assert first.special_tokens is twin.special_tokens
    assert sum(line.startswith(("GET /team", "GET /files")) for line in hub.requests) == 1


@pytest.mark.parametrize("left", [0, 50])
def test_a_cut_copy_is_not_on_disk_and_is_mended(entry, left, offline, run, monkeypatch):
    downloads.download(entry, lambda *_: None).write_bytes(BODY[:left])
    monkeypatch.setattr("tokviz.cli.listing.catalog", lambda: replace(catalog(), tokenizers={"": entry}))
    assert "to fetch (damaged)" in run("list").out and not is_available(entry)
    assert failure(entry, offline).cause is Cause.DAMAGED
    assert two(load_entry(entry)) == two(offline(entry)) == 2
    assert "on disk" in run("list").out


@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("file", ["vocab.txt", CONFIG])
def test_a_cut_is_found_even_in_a_file_that_could_still_be_read(hub, file, links, offline, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_SYMLINKS", not links)
    hub.publish("tiny", {"vocab.txt": WORDS, CONFIG: {"do_lower_case": True}})
    path = downloads.download(REPO, lambda *_: None).with_name(file)
    assert path.is_symlink() == links
    path.write_bytes(path.read_bytes()[:-4])
    assert failure(REPO, offline).cause is Cause.DAMAGED
    path.unlink()
    assert not is_available(REPO)
    assert load_entry(REPO).ids("One").tolist() == [6]


def test_a_config_that_was_edited_in_the_cache_is_not_damaged(hub, offline):
    hub.publish("tiny", {"vocab.txt": WORDS, CONFIG: {"do_lower_case": True}})
    downloads.download(REPO, lambda *_: None).with_name(CONFIG).write_text('{"do_lower_case": false}')
    assert offline(REPO).ids("One").tolist() == [5]


def test_a_full_disk_is_named_and_nothing_is_left(entry, full_disk, tmp_path):
    full_disk()
    error = failure(entry)
    assert error.cause is Cause.DISK_FULL and "Free some space" in str(error) and str(tmp_path) in str(error)
    assert not files_in(tmp_path)


def test_a_cache_that_cannot_be_written_is_named(entry, tmp_path):
    for folder in ("hub", "tokenizers"):
        (tmp_path / folder).write_text("a file where the folder should be")
    assert failure(entry).cause is Cause.CACHE


@pytest.mark.parametrize(("file", "remedy"), [("m.gguf", "give its path"), ("m.bin", "tokenizer's file")])
def test_a_file_over_the_limit_is_refused_before_its_download(hub, file, remedy):
    hub.publish("tiny", {file: b"GGUF"})
    hub.behaviour[file] = "huge"
    with pytest.raises(LimitError, match=remedy):
        tokviz.load(f"https://huggingface.co/team/tiny/resolve/main/{file}")
    assert not bodies_sent(hub)


def test_a_changed_file_is_not_called_damaged_and_the_remedy_works(hub):
    hub.publish("tiny", {"tokenizer.json": NEWER})
    assert failure(PINNED).cause is Cause.DAMAGED
    error = failure(HASHED)
    assert error.cause is Cause.CHANGED and "Upgrade tokviz" in str(error)
    assert two(tokviz.load(str(error).split()[-1])) == 1


def test_a_hashed_copy_outlives_a_move_of_main(hub, offline):
    hub.publish("tiny", {"tokenizer.json": BODY})
    load_entry(HASHED)
    hub.publish("tiny", {"tokenizer.json": NEWER})
    huggingface_hub.hf_hub_download("team/tiny", "tokenizer.json")
    assert two(offline(HASHED)) == 2


@pytest.mark.parametrize("host", ["good", "mirrored"])
class TestRepos:
    """With the Hub's listing, and on a mirror that has none."""

    @pytest.fixture(autouse=True)
    def behave(self, hub, host):
        hub.behaviour["tiny"] = host

    def test_a_vocabulary_comes_with_its_companions_alone(self, hub, offline):
        hub.publish("tiny", {"vocab.txt": WORDS, CONFIG: {"do_lower_case": True}, "model.safetensors": b"0"})
        assert tokviz.load("team/tiny").ids("One").tolist() == offline(REPO).ids("One").tolist() == [6]
        assert sorted(bodies_sent(hub)) == [CONFIG, "vocab.txt"]
        hub.requests.clear()
        loading._loaded.clear()
        assert tokviz.load("team/tiny") and not hub.requests

    def test_an_address_names_a_file_a_folder_or_a_commit(self, hub):
        commit = hub.publish("tiny", {"tokenizer.json": BODY, "a/tokenizer.json": NEWER, "a/b.json": BODY})
        places = ["tree/main/a", "blob/main/a/b.json", f"blob/{commit}/a/tokenizer.json", "tree/main"]
        found = [two(tokviz.load(f"https://huggingface.co/team/tiny/{place}")) for place in places]
        assert found == [1, 2, 1, 2]

    def test_a_pattern_applies(self, hub, run):
        ranks = downloads.on_disk(resolve("llama3")).read_bytes().splitlines(keepends=True)[:300]
        hub.publish("tiny", {"tiktoken.model": b"".join(ranks)})
        assert "--pattern" in run("fetch", "team/tiny").err
        assert run("fetch", "--pattern", "gpt2", "team/tiny").status == 0
        assert run("decode", "--offline", "-t", "team/tiny", "--pattern", "gpt2", 64).out.strip() == "a"

    @pytest.mark.parametrize("trouble", ["cut", "unavailable", "limited", "forbidden", "gated", "garbled"])
    def test_a_later_file_that_fails_leaves_nothing(self, hub, trouble, tmp_path):
        hub.publish("tiny", {"vocab.txt": WORDS, CONFIG: {"do_lower_case": True, "model_max_length": 512}})
        hub.behaviour[CONFIG] = trouble
        with pytest.raises(TokvizError):
            load_entry(REPO)
        assert not files_in(tmp_path)

    @pytest.mark.parametrize("trouble", ["tokenizer.json", "chat_template.jinja", "nonsense", "gone", "full"])
    def test_a_failed_update_leaves_the_copy_that_worked(
        self, hub, trouble, run, full_disk, tmp_path, offline
    ):
        hub.publish("tiny", {"tokenizer.json": BODY} | CHAT)
        assert run("fetch", "team/tiny").status == 0
        before = files_in(tmp_path)
        newer = {"nonsense": {"tokenizer.json": b"{}"}, "gone": {}}.get(trouble, {"tokenizer.json": NEWER})
        hub.publish("tiny", newer | CHAT)
        hub.behaviour[trouble] = "unavailable"
        if trouble == "full":
            full_disk()
        failed = run("fetch", "--update", "team/tiny")
        assert failed.status == 1 and failed.err.endswith("The tokenizer on disk still works.\n")
        assert files_in(tmp_path) == before and two(offline(REPO)) == 2

    def test_only_an_update_takes_a_new_commit_and_main_stays(self, hub, run, offline):
        hub.publish("tiny", {"tokenizer.json": BODY})
        run("fetch", "team/tiny")
        hub.publish("tiny", {"tokenizer.json": NEWER})
        assert run("fetch", "team/tiny").status == 0 and two(offline(REPO)) == 2
        assert run("fetch", "--update", "team/tiny").status == 0 and two(offline(REPO)) == 1
        assert hub_files.cached("team/tiny", "tokenizer.json").read_bytes() == BODY

    def test_another_programs_copy_works_offline_and_is_completed_online(self, hub, offline, run):
        hub.publish("tiny", {"vocab.txt": WORDS, CONFIG: {"do_lower_case": True}})
        huggingface_hub.hf_hub_download("team/tiny", "vocab.txt")
        assert offline(REPO).ids("One").tolist() == [5]
        hub.behaviour[CONFIG] = "unavailable"
        assert load_entry(REPO).ids("One").tolist() == [5]
        assert "still works" in run("fetch", "team/tiny").err
        del hub.behaviour[CONFIG]
        loading._loaded.clear()
        assert load_entry(REPO).ids("One").tolist() == offline(REPO).ids("One").tolist() == [6]
        assert bodies_sent(hub).count("vocab.txt") == 1

    @pytest.mark.parametrize("entry", [REPO, HASHED], ids=["repo", "hashed"])
    def test_a_templates_download_never_loses_the_tokenizer(self, hub, entry, offline):
        hub.publish("tiny", {"tokenizer.json": BODY} | CHAT)
        huggingface_hub.hf_hub_download("team/tiny", "tokenizer.json")
        hub.publish("tiny", {"tokenizer.json": BODY} | CHAT)
        hub.behaviour["chat_template.jinja"] = "unavailable"
        assert failure(entry, templates.download).cause is Cause.SERVER_ERROR
        assert templates.on_disk(entry) is None and two(offline(entry)) == 2
        del hub.behaviour["chat_template.jinja"]
        folder = templates.download(entry)
        assert templates.on_disk(entry) == folder and two(offline(entry)) == 2

        hub.publish("tiny", {"tokenizer.json": BODY, CONFIG: b"<html>"})
        with pytest.raises(TokvizError):
            templates.download(entry, update=True)
        assert "messages" in templates.read("tiny", templates.on_disk(entry)).source


def test_a_listed_file_that_is_not_sent_is_an_error(hub):
    hub.publish("tiny", {"vocab.txt": WORDS, CONFIG: {}})
    hub.behaviour[CONFIG] = "lost"
    assert f"has a {CONFIG}, which the server did not send" in str(failure(REPO))


def test_files_are_tried_by_name_while_listings_are_rate_limited(hub):
    hub.behaviour["api"] = "limited"
    hub.publish("odd", {"its-own-name.model": BODY})
    assert two(load_entry(REPO)) == 2
    assert failure("team/odd", tokviz.load).cause is Cause.RATE_LIMITED
    del hub.behaviour["api"]
    assert two(tokviz.load("team/odd")) == 2


def test_an_ollama_model_and_a_folder_are_loaded_without_the_hub(hub, run, tmp_path, monkeypatch):
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path))
    assert "No Ollama models" in run("encode", "-t", "ollama:llama3.1:8b").err
    (tmp_path / "tokenizer.json").write_bytes(BODY)
    assert "on disk, 3 entries" in run("fetch", tmp_path).out and not hub.requests


def test_mistrals_own_file_wins(hub):
    hub.publish("tiny", {"tokenizer.json": BODY, "tekken.json": b"its own"})
    assert downloads.download(REPO, lambda *_: None, read=lambda path: None).name == "tekken.json"


@pytest.mark.parametrize(
    ("files", "remedy"),
    [(["q4.gguf"], "one of its GGUF files"), (["a/vocab.txt", "b/vocab.txt"], "team/tiny/tree/main/a")],
)
def test_a_repo_without_a_tokenizer_points_to_what_it_has(hub, files, remedy):
    hub.publish("tiny", dict.fromkeys(files, WORDS))
    assert remedy in str(failure(REPO))


def test_the_released_download_gives_the_first_file_that_there_is():
    assert (
        hub_files.download("team/good", ["a", "tokenizer.json"], "main", lambda *_: None).read_bytes() == BODY
    )
    assert hub_files.download("team/good", ["a"], "main", lambda *_: None) is None


def test_the_hubs_own_tools_understand_what_was_written(tmp_path):
    load_entry(REPO)
    scan = huggingface_hub.scan_cache_dir(tmp_path / "hub")
    assert not scan.warnings and scan.size_on_disk == len(BODY)
    assert huggingface_hub.hf_hub_download("team/tiny", "tokenizer.json", local_files_only=True)


def test_claude_needs_a_package_and_no_download(hub, run, monkeypatch):
    def row():
        return next(line for line in run("list").out.splitlines() if line.startswith("claude-5"))

    assert "nothing to download" in run("fetch", "claude-5").out
    assert "  installed" in row() and row().endswith("reconstructed")
    monkeypatch.setitem(sys.modules, "ctok", None)
    missing = run("fetch", "claude-5")
    assert missing.status == 1 and "pip install" in missing.err and "not installed" in row()
    assert not hub.requests


def test_list_shows_ollamas_models_and_what_was_never_loaded(run, monkeypatch):
    monkeypatch.setattr("tokviz.catalog.ollama.installed", lambda: ["ollama:phi4:14b"])
    lines = {line.split()[0]: line for line in run("list").out.splitlines() if line}
    assert "on disk" in lines["ollama:phi4:14b"] and "ollama:NAME" in lines["-t"]
    for name, one in catalog().tokenizers.items():
        assert ("never loaded from its source" in lines[name]) != one.verified


def test_which_names_are_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("llama3", "llama-3-tuned", "gpt-4o-mini"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / ("notes" if "gpt" in folder else "tokenizer.json")).write_bytes(BODY)
    paths = ["m.gguf", "models/M.GGUF", "llama-3-tuned", "./llama3", "~/a/b"]
    others = ["llama3", "gpt-4o-mini", "a/b", "ollama:hf.co/a/b:q4", "https://hf.co/a/b/blob/main/c.json"]
    assert [name for name in paths + others if loading.names_file(name)] == paths


@pytest.fixture
def start(hub, tmp_path):
    """Run the command in a process of its own, which finds the server as it would find a mirror."""

    def start(*arguments, before="", **variables):
        env = os.environ | hub_environment(hub, tmp_path / "hub") | variables
        command = [sys.executable, "-c", f"import sys, tokviz.cli\n{before}\nsys.exit(tokviz.cli.main())"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*command, *arguments], env=env, text=True, **pipes)

    return start


def test_a_command_ends_with_one_line_for_each_failure(start):
    process = start("fetch", "team/silent", "team/limited", "team/huge", HF_HUB_DOWNLOAD_TIMEOUT="1")
    lines = process.communicate()[1].splitlines()
    assert (process.returncode, len(lines)) == (1, 3) and "nothing arrived" in lines[0]


def test_two_processes_fetch_at_once(start):
    both = [start("fetch", "team/tiny") for _ in range(2)]
    assert ["on disk" in process.communicate()[0] for process in both] == [True, True]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
def test_a_write_that_the_system_refuses_halfway(start, tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))"
    process = start("fetch", "team/tiny", before=limit, PYTHONDONTWRITEBYTECODE="1")
    assert "the disk is full" in process.communicate()[1] and not files_in(tmp_path / "hub")
