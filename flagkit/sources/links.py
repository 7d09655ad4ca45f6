"""The variables that the kubelet sets for each Service in the pod's namespace."""

from __future__ import annotations

import re
from collections.abc import Mapping


def service_links(env: Mapping[str, str]) -> set[str]:
    """The variables that hold just what the kubelet sets for a Service."""
    expected: dict[str, set[str]] = {}
    for variable, text in env.items():
        link = "://" in text and re.fullmatch(r"(.+)_PORT_([0-9]+)_(TCP|UDP|SCTP)", variable)
        if not link:
            continue
        service, port, protocol = link[1], link[2], link[3].lower()
        address = re.fullmatch(rf"{protocol}://\[?(.+?)\]?:{port}", text)
        if not address:
            continue
        values = {
            variable: text,
            f"{variable}_PROTO": protocol,
            f"{variable}_PORT": port,
            f"{variable}_ADDR": address[1],
            f"{service}_PORT": text,
            f"{service}_SERVICE_HOST": address[1],
            f"{service}_SERVICE_PORT_": port,  # followed by the port's name
        }
        first = env.get(f"{service}_PORT", "")
        if first == text or "://" not in first:
            values[f"{service}_SERVICE_PORT"] = port
        for member, value in values.items():
            expected.setdefault(member, set()).add(value)
    return {
        variable
        for variable, text in env.items()
        if text in expected.get(variable, ())
        or text in expected.get("".join(variable.rpartition("_SERVICE_PORT_")[:2]), ())
    }
