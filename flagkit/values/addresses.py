"""Network addresses: a host with a port, and a URL."""

from __future__ import annotations

import ipaddress
import re
from urllib.parse import urlsplit

import attrs

from flagkit.base import MASK
from flagkit.base.text import hide_passwords, quote

# A URL of one of these schemes is of no use without a host. Others, such as memory://, have none.
_NEED_A_HOST = ("http", "https", "ws", "wss")


@attrs.frozen(repr=False)
class HostPort:
    """An address to listen on or to connect to, such as `:8080`, `host:443` or `[::1]:443`.

    Attributes:
        host: The name or the address, without brackets. It is empty in `:8080`.
        port: From 0 to 65535.
    """

    host: str
    port: int = attrs.field(validator=[attrs.validators.ge(0), attrs.validators.le(65535)])

    @classmethod
    def parse(cls, text: str) -> HostPort:
        """Read `host:port`, or raise ValueError."""
        match = re.fullmatch(r"(?:\[([^\]]+)\]|([A-Za-z0-9_.-]{0,253})):([0-9]{1,20})", text)
        if not match:
            raise ValueError(f"{quote(text)} {_advice(text)}")
        in_brackets, name, port = match.groups()
        if in_brackets and not _is_ipv6(in_brackets):
            raise ValueError(f"{quote(text)} {_advice(text)}")
        if int(port) > 65535:
            raise ValueError(f"{quote(text)} has a port above 65535")
        return cls(in_brackets or name, int(port))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def __repr__(self) -> str:
        return f"HostPort.parse({str(self)!r})"


def _is_ipv6(text: str) -> bool:
    try:
        ipaddress.IPv6Address(text)
    except ValueError:
        return False
    return True


def _advice(text: str) -> str:
    if re.fullmatch("[0-9]{1,5}", text):
        return f"is only a port; write :{text} for every address, or host:{text}"
    if "://" in text:
        return "is a URL; write only host:port"
    return "is not a host and a port; write one such as :8080, host:443 or [::1]:443"


@attrs.frozen(repr=False)
class Url:
    """An absolute URL. `str()` gives the text as it was given, and `repr()` masks a password."""

    _text: str

    def __attrs_post_init__(self) -> None:
        text = self._text
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9+.-]*://\S*", text) or not text.isprintable():
            raise ValueError(f"{quote(text)} is not a URL; write one such as https://example.com/a")
        if not _has_valid_address(text):
            raise ValueError(
                f"{quote(text)} has a host or a port that is not valid; a port is from 0 to 65535, "
                "and any / ? # or @ in a password must be percent-encoded"
            )
        if not self.host and self.scheme in _NEED_A_HOST:
            raise ValueError(f"{quote(text)} has no host")

    @classmethod
    def parse(cls, text: str) -> Url:
        """Read a URL, or raise ValueError."""
        return cls(text)

    @property
    def scheme(self) -> str:
        """The scheme, in lower case."""
        return urlsplit(self._text).scheme

    @property
    def host(self) -> str:
        """The host, in lower case and without brackets. It is empty in `file:///a`."""
        return urlsplit(self._text).hostname or ""

    @property
    def port(self) -> int | None:
        """The port, or None if the URL does not give one."""
        return urlsplit(self._text).port

    @property
    def path(self) -> str:
        """The path as it was written, without the query."""
        return urlsplit(self._text).path

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Url.parse({hide_passwords(self._text)!r})"


def _has_valid_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        _ = parts.port  # Python checks the port only when it is read.
    except ValueError:  # Its message is not passed on, as it may hold a part of the password.
        return False
    # In `app:12/x@db`, Python takes the user for the host and the password for a path.
    is_misread = parts.password is None and f":{MASK}@" in hide_passwords(url)
    return not is_misread
