"""Which pages may talk to the server. Any site that its host visits could try."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from websockets.datastructures import Headers

from kyuuri_env.core.errors import InputError, short_repr

_USUAL_PORTS = {"http": 80, "https": 443}


def _origin_of(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        port = parts.port or _USUAL_PORTS[parts.scheme]
    except (KeyError, ValueError):
        return None
    return (parts.scheme, parts.hostname, port) if parts.hostname and "@" not in url else None


def checked_public_url(url: str | None) -> str | None:
    if url is None:
        return None
    if _origin_of(url) is None or set(url) & set("?# "):
        example = "such as https://club.example/cards/"
        raise InputError(f"the public URL must be an address {example}, not {short_repr(url)}")
    return f"{url.rstrip('/')}/"


@dataclass(frozen=True, kw_only=True)
class Origins:
    """The server's own.

    Attributes:
        host: The one that the server listens on.
        is_loopback: If so, a stranger's name that resolves to it is an attack (DNS rebinding).
        public_url: Where browsers find it, if a tunnel hides that.
    """

    host: str
    is_loopback: bool
    has_tls: bool = False
    behind_proxy: bool = False
    public_url: str | None = None

    def fault_in(self, headers: Headers, *, any_origin: bool = False) -> str | None:
        """Of a browser's request."""
        host, is_proxied = self._host_in(headers)
        schemes = ("https",) if self.has_tls and not is_proxied else ("http", "https")
        own = {_origin_of(f"{scheme}://{host}") for scheme in schemes} - {None}
        public = _origin_of(self.public_url) if self.public_url else None
        names = {each[1] for each in own if each}
        is_named = any(self._is_own(name) or (public and name == public[1]) for name in names)
        if not names or (self.is_loopback and not is_proxied and not is_named):
            return f"{short_repr(host)} is no name of this server"
        for origin in () if any_origin else headers.get_all("Origin"):
            if _origin_of(origin) not in (own | {public}) - {None}:
                return (
                    f"a page from {short_repr(origin)} may not use the server at {short_repr(host)}"
                )
        return None

    def _host_in(self, headers: Headers) -> tuple[str, bool]:
        """With whether a proxy vouches for it. A script cannot add headers to a WebSocket."""
        is_proxied = self.behind_proxy and "X-Forwarded-For" in headers
        hosts = (is_proxied and headers.get_all("X-Forwarded-Host")) or headers.get_all("Host")
        return ",".join(hosts).partition(",")[0].strip(), is_proxied

    def _is_own(self, name: str) -> bool:
        try:
            return ipaddress.ip_address(name).is_loopback
        except ValueError:
            return name in ("localhost", self.host.lower())
