"""Service links: the variables that the kubelet sets for each Service in a pod's namespace."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

_NAMED_PORT = "_SERVICE_PORT_"


def link_variables(
    service: str, host: str, ports: Sequence[tuple[str, str, str]]
) -> dict[str, str]:
    """Return what the kubelet sets for a Service. Each port is a name, a number and a protocol."""
    stem = _variable_word(service)
    address = f"[{host}]" if ":" in host else host
    variables = {f"{stem}_SERVICE_HOST": host}
    for name, port, protocol in ports:
        url = f"{protocol.lower()}://{address}:{port}"
        variables.setdefault(f"{stem}_SERVICE_PORT", port)
        variables.setdefault(f"{stem}_PORT", url)
        if name:
            variables[stem + _NAMED_PORT + _variable_word(name)] = port
        link = f"{stem}_PORT_{port}_{protocol.upper()}"
        variables[link] = url
        variables[f"{link}_PROTO"] = protocol.lower()
        variables[f"{link}_PORT"] = port
        variables[f"{link}_ADDR"] = host
    return variables


def _variable_word(name: str) -> str:
    return name.upper().replace("-", "_")


def could_be_link(variable: str) -> bool:
    """Say whether some Service could give a variable of this name."""
    ending = r"_(SERVICE_(HOST|PORT(_\w+)?)|PORT(_[0-9]+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?)?)"
    # No link has so long a name, and the pattern would be slow on one.
    return len(variable) < 200 and bool(re.fullmatch(r"\w+" + ending, variable))


def service_links(env: Mapping[str, str]) -> set[str]:
    """Return the variables that hold exactly what the kubelet sets for a Service.

    A Service is known by a variable such as APP_PORT_443_TCP=tcp://10.0.0.1:443.
    """
    links = set()
    ports_of: dict[str, set[str]] = {}
    for variable, text in env.items():
        link = re.fullmatch(r"(.+)_PORT_([0-9]+)_(TCP|UDP|SCTP)", variable)
        if link is None:
            continue
        service, port, protocol = link.groups()
        url = re.fullmatch(rf"{protocol.lower()}://\[?(?P<host>.+?)\]?:{port}", text)
        if url is None:
            continue
        expected = link_variables(service, url["host"], [("", port, protocol)])
        first = env.get(f"{service}_PORT", "")
        if first != text and "://" in first:  # Only a Service's first port has this variable.
            expected.pop(f"{service}_SERVICE_PORT", None)
        links |= {name for name, value in expected.items() if env.get(name) == value}
        ports_of.setdefault(service, set()).add(port)

    # A named port has a variable such as APP_SERVICE_PORT_HTTPS=443. The name of the Service or
    # of the port may itself hold "service-port", so try each place where the two could meet.
    for variable, text in env.items():
        for match in re.finditer(f"(?={_NAMED_PORT})", variable):
            service = variable[: match.start()]
            if text in ports_of.get(service, ()):
                links.add(variable)
    return links
