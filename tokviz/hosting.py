"""Whom the app is served to, and so what its users may make the server do."""

import ipaddress
import os
import secrets
import socket
from dataclasses import dataclass
from functools import cache
from urllib.parse import urljoin

# The command's flags travel as these variables, which `streamlit run` users can set too.
SHARED = "TOKVIZ_SHARED"
ALLOW_DOWNLOADS = "TOKVIZ_ALLOW_DOWNLOADS"
ALLOW_PATHS = "TOKVIZ_ALLOW_PATHS"
COURSE = "TOKVIZ_COURSE"
URL = "TOKVIZ_URL"

_EVERYWHERE = ("", "0.0.0.0", "::")


@dataclass(frozen=True)
class Permissions:
    downloads: bool
    paths: bool


def is_shared(host: str) -> bool:
    return not _is_loopback(host) or os.environ.get(SHARED) == "1" or bool(public_url())


def permissions(host: str) -> Permissions:
    private = not is_shared(host)
    return Permissions(
        downloads=private or os.environ.get(ALLOW_DOWNLOADS) == "1",
        paths=private or os.environ.get(ALLOW_PATHS) == "1",
    )


@cache
def presenter_key() -> str:
    """The secret of the presenter's link. Each start has a new one."""
    return secrets.token_urlsafe(16)


def public_url() -> str:
    """The address at which a proxy offers the app, with no final slash, or "" if the host named none."""
    return os.environ.get(URL, "").rstrip("/")


def announcement(host: str, port: int, base_path: str) -> str:
    """What the server prints as it starts. `base_path` is between slashes."""
    proxied = f"{public_url()}/" if public_url() else _on_jupyterhub(port, base_path)
    home = proxied or own_url(host, port) + base_path
    lines = [f"tokviz is at {home}  (Ctrl+C stops it)"]
    if not public_url():
        lines += [f"Others on this network join at {url}{base_path}" for url in join_urls(host, port)]
    if is_shared(host):
        lines.append(f"Presenter: {home}lessons?presenter={presenter_key()}")
    return "\n".join(lines)


def _on_jupyterhub(port: int, base_path: str) -> str:
    """Where jupyter-server-proxy offers this port. A hub tells its host only if it has a `public_url`."""
    if not (prefix := os.environ.get("JUPYTERHUB_SERVICE_PREFIX")):
        return ""
    hub = os.environ.get("JUPYTERHUB_PUBLIC_URL") or "https://YOUR-HUB"
    return urljoin(hub, f"{prefix}proxy/{port}/" if base_path == "/" else base_path)


def own_url(host: str, port: int) -> str:
    return _url("127.0.0.1" if host in _EVERYWHERE else host, port)


def join_urls(host: str, port: int) -> list[str]:
    """Where other computers reach the app, read from this one's interfaces without sending anything."""
    if host not in _EVERYWHERE:
        return [] if _is_loopback(host) else [_url(host, port)]
    import psutil

    states = psutil.net_if_stats()
    addresses = [
        ipaddress.IPv4Address(address.address)
        for interface, found in psutil.net_if_addrs().items()
        for address in found
        if address.family == socket.AF_INET and interface in states and states[interface].isup
    ]
    # Wifi and hotspots mostly hand out 192.168.x.x; the others are more often a VPN or a container.
    addresses.sort(key=lambda address: (address.is_link_local, not str(address).startswith("192.168.")))
    return [_url(str(address), port) for address in addresses if not address.is_loopback]


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
