"""A stand-in for the Hub and other download hosts, on the loopback address.

A repo's name says how it behaves, unless `server.behaviour` has its name, a file's name or "api". It
holds a tiny `tokenizer.json` until a test publishes other files. `/files/NAME` is that file elsewhere.
"""

import gzip
import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import tokenizers


def tiny_tokenizer(words=("?", "one", "two")):
    """A `tokenizer.json` in which "one two" is [1, 2]."""
    model = tokenizers.models.WordLevel({word: index for index, word in enumerate(words)}, unk_token="?")
    backend = tokenizers.Tokenizer(model)
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    return backend.to_str().encode()


BODY = tiny_tokenizer()
PORTAL = b"<html>Sign in to the wifi</html>"
FIRST_COMMIT = "a" * 40

REFUSALS = {
    "absent": (404, {"X-Error-Code": "RepoNotFound"}),
    "gated": (403, {"X-Error-Code": "GatedRepo"}),
    "forbidden": (403, {}),
    "lost": (404, {}),
    "limited": (429, {"Retry-After": 42}),
    "throttled": (429, {"RateLimit": '"resolvers";r=0;t=17'}),
    "unavailable": (503, {}),
}
SERVED = {
    "good": "all is well",
    "bare": "the repo has no files",
    "mirrored": "no listing and no error codes, and only the newest commit",
    "redirected": "a file comes from a second address",
    "compressed": "a file comes with gzip",
    "slow": "a body waits for `server.release`",
    "trickling": "each 64 bytes of a body wait for `server.step`",
    "silent": "no request is answered",
    "cut": "a body ends after 40 bytes, every time",
    "flaky": "a body ends after 100 bytes, and can be resumed",
    "garbled": "a body has the right length and the wrong bytes",
    "portal": "every file is a sign-in page",
    "captive": "every answer is a sign-in page, without the Hub's headers",
    "huge": "a file claims to be 5 GB",
}


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer(with_body=False)

    def do_GET(self):
        self.answer(with_body=True)

    def answer(self, with_body):
        server, parts = self.server, [unquote(part) for part in urlsplit(self.path).path.split("/")[1:]]
        server.requests.append(f"{self.command} {self.path}")
        if parts[0] == "api" and parts[1] != "models":
            return self.refuse(404, {})
        if parts[0] == "api":
            repo, revision, file = parts[3], parts[-1] if parts[5:] else "main", None
        elif parts[0] == "files":
            repo, revision, file = parts[1], "main", "tokenizer.json"
        else:
            repo, revision, file = parts[1], parts[3], "/".join(parts[4:])
        of_repo = server.behaviour.get(repo, "good" if repo in server.commits else repo)
        behaviour = server.behaviour.get(file or "api", of_repo)
        if behaviour not in SERVED:
            return self.refuse(*REFUSALS.get(behaviour, REFUSALS["absent"]))
        if behaviour == "silent":
            return server.release.wait(60)
        if behaviour == "captive":
            return self.respond(200, {"X-Repo-Commit": None}, PORTAL, with_body)

        commits = server.commits.get(repo, {FIRST_COMMIT: {} if repo == "bare" else {"tokenizer.json": BODY}})
        newest = list(commits)[-1]
        commit = newest if revision == "main" else revision
        if of_repo == "mirrored" and (commit != newest or file not in commits[newest]):
            return self.refuse(404, {})
        if commit not in commits:
            return self.refuse(404, {"X-Error-Code": "RevisionNotFound"})
        if file is None:
            siblings = [{"rfilename": name} for name in commits[commit]]
            return self.respond(
                200, {}, json.dumps({"id": repo, "sha": commit, "siblings": siblings}).encode()
            )
        if file not in commits[commit]:
            return self.refuse(404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        return self.send_file(commits[commit][file], commit, behaviour, with_body)

    def send_file(self, body, commit, behaviour, with_body):
        body = PORTAL if behaviour == "portal" else body
        etag = hashlib.sha1(b"blob %d\0" % len(body) + body).hexdigest()
        status, headers = 200, {"ETag": f'"{etag}"', "X-Repo-Commit": commit}
        if behaviour == "redirected" and "?" not in self.path:
            linked = {"X-Linked-ETag": f'"{hashlib.sha256(body).hexdigest()}"', "X-Linked-Size": len(body)}
            return self.refuse(302, headers | linked | {"Location": f"{self.path}?signed"})
        if behaviour == "flaky" and "Range" in self.headers:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            status, body = 206, body[start:]
        if behaviour == "compressed" and "gzip" in self.headers.get("Accept-Encoding", ""):
            headers["Content-Encoding"], body = "gzip", gzip.compress(body)
        self.respond(status, headers | {"Content-Length": 5 * 10**9 if behaviour == "huge" else len(body)})
        if not with_body:
            return None
        if behaviour == "slow":
            self.server.release.wait(60)
        body = {"cut": body[:40], "flaky": body[:100], "garbled": body[::-1]}.get(behaviour, body)
        if behaviour != "trickling":
            return self.wfile.write(body)
        for start in range(0, len(body), 64):
            self.wfile.write(body[start : start + 64])
            self.server.step.acquire(timeout=5)
        return None

    def refuse(self, status, headers):
        self.respond(status, {"Content-Length": 0, "X-Repo-Commit": None} | headers)

    def respond(self, status, headers, body=None, with_body=True):
        self.send_response(status)
        length = {} if body is None else {"Content-Length": len(body)}
        for name, value in {"X-Repo-Commit": FIRST_COMMIT, **length, **headers}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        if body and with_body:
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.behaviour, self.commits = [], {}, {}
        self.release, self.step = threading.Event(), threading.Semaphore(0)

    def publish(self, repo, files):
        """A new commit of `ANYONE/repo` that holds just these files, as bytes or as data for JSON."""
        commits = self.commits.setdefault(repo, {})
        commit = "abcdef"[len(commits)] * 40
        commits[commit] = {
            name: data if isinstance(data, bytes) else json.dumps(data).encode()
            for name, data in files.items()
        }
        return commit

    def handle_error(self, request, client_address):
        """A client that gives up is part of the tests."""


@contextmanager
def mock_hub():
    with Server() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield server
        finally:
            server.release.set()
            server.shutdown()


def hub_environment(server, folder):
    return {"HF_ENDPOINT": server.url, "HF_HUB_CACHE": str(folder), "HF_HUB_OFFLINE": "0"}
