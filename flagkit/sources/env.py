"""Environment variables."""

from __future__ import annotations

import re
from collections.abc import Mapping

from flagkit.model import Model, Name, find_removed, offered
from flagkit.run import Place, Run
from flagkit.sources import Source, given_text
from flagkit.values.scalars import Text


def env_source(model: Model, env: Mapping[str, str], run: Run) -> Source:
    source = []
    links = _service_links(env)
    for variable, text in env.items():
        name = model.variables.get(variable)
        if name is None and not variable.startswith(model.env_prefix):
            continue
        if _is_blank(text, name):
            continue
        place = Place(run, "env", variable)
        if variable in links and not _asks_for_link(name):
            if name and name.role != "removed":
                place.path = name.field.path if name.field else ""
                place.warn(
                    "ignored, because Kubernetes set it for a Service; "
                    "set enableServiceLinks: false in the pod's spec"
                )
            continue
        name = name or find_removed(variable, "_", model.old_variable_stems, model.variables)
        if name:
            source.append(given_text(name, text, place))
        elif model.env_prefix and (report := run.unknown_env or model.unknown_env) != "ignore":
            hint = run.suggest(variable, offered(model.variables)) or "; no setting reads it"
            (place.fail if report == "error" else place.warn)(f"unknown variable{hint}")
    return source


def _is_blank(text: str, name: Name | None) -> bool:
    """Charts render blanks for what was left unset."""
    setting = name.setting if name and name.role == "value" else None
    if setting and setting.options.allow_empty:
        return False
    return not (text if setting and isinstance(setting.kind, Text) else text.strip())


def _asks_for_link(name: Name | None) -> bool:
    """`Flag(env="KUBERNETES_SERVICE_HOST")` means just that variable."""
    return bool(name and name.field and "_SERVICE_" in (name.field.options.env or ""))


def _service_links(env: Mapping[str, str]) -> set[str]:
    """The variables that hold just what the kubelet sets for a Service."""
    expected: dict[str, set[str]] = {}
    for variable, text in env.items():
        if not (variable.endswith(("_TCP", "_UDP", "_SCTP")) and "://" in text):
            continue
        link = re.fullmatch(r"(.+)_PORT_([0-9]+)_([A-Z]+)", variable)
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
        for variable, text in (env.items() if expected else ())
        if text in expected.get(variable, ())
        or text in expected.get("".join(variable.rpartition("_SERVICE_PORT_")[:2]), ())
    }
