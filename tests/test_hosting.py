import pytest

from tokviz import hosting


@pytest.mark.parametrize(
    ("host", "variables", "downloads", "paths"),
    [
        ("127.0.0.1", [], True, True),
        ("localhost", [], True, True),
        ("::1", [], True, True),
        ("", [], False, False),
        ("0.0.0.0", [], False, False),
        ("127.0.0.1", [hosting.SHARED], False, False),
        ("0.0.0.0", [hosting.ALLOW_DOWNLOADS], True, False),
        ("0.0.0.0", [hosting.ALLOW_PATHS], False, True),
    ],
)
def test_visitors_may_do_only_what_the_host_allows(monkeypatch, host, variables, downloads, paths):
    for variable in variables:
        monkeypatch.setenv(variable, "1")
    assert hosting.permissions(host) == hosting.Permissions(downloads, paths)


HUB = {"JUPYTERHUB_SERVICE_PREFIX": "/user/ann/", "JUPYTERHUB_PUBLIC_URL": ""}
PUBLIC_HUB = HUB | {"JUPYTERHUB_PUBLIC_URL": "https://hub.example/user/ann/"}
ABSOLUTE = "/user/ann/proxy/absolute/8501/"


@pytest.mark.parametrize(
    ("variables", "base_path", "home"),
    [
        ({}, "/", "http://127.0.0.1:8501/"),
        ({}, "/class/", "http://127.0.0.1:8501/class/"),
        ({hosting.URL: "https://example.org/class"}, "/", "https://example.org/class/"),
        ({hosting.URL: "https://example.org/class/", **HUB}, "/class/", "https://example.org/class/"),
        (HUB, "/", "https://YOUR-HUB/user/ann/proxy/8501/"),
        (PUBLIC_HUB, "/", "https://hub.example/user/ann/proxy/8501/"),
        (PUBLIC_HUB, ABSOLUTE, f"https://hub.example{ABSOLUTE}"),
    ],
)
def test_the_addresses_that_are_printed(monkeypatch, variables, base_path, home):
    for variable, value in {hosting.SHARED: "1", **variables}.items():
        monkeypatch.setenv(variable, value)
    assert hosting.announcement("127.0.0.1", 8501, base_path).splitlines() == [
        f"tokviz is at {home}  (Ctrl+C stops it)",
        f"Presenter: {home}lessons?presenter={hosting.presenter_key()}",
    ]


def test_others_join_under_the_base_path_and_a_private_copy_has_no_presenter():
    assert "join at http://teacher.example:80/class/" in hosting.announcement(
        "teacher.example", 80, "/class/"
    )
    assert "Presenter" not in hosting.announcement("127.0.0.1", 80, "/")


def test_a_public_address_shares_the_app(monkeypatch, run):
    assert "is not an address" in run("--url", "example.org/class").err
    monkeypatch.setenv(hosting.URL, "https://example.org/class")
    assert hosting.permissions("127.0.0.1") == hosting.Permissions(downloads=False, paths=False)


def test_the_address_to_join():
    assert hosting.join_urls("127.0.0.1", 80) == []
    assert hosting.join_urls("teacher.example", 80) == ["http://teacher.example:80"]
    assert not [url for url in hosting.join_urls("0.0.0.0", 80) if "127.0.0.1" in url or "0.0.0.0" in url]
