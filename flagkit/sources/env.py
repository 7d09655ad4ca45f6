"""Environment variables."""

from __future__ import annotations

from collections.abc import Mapping

from flagkit.base.location import LoadContext, Location
from flagkit.kinds.scalars import Text
from flagkit.model.fields import Binding, Program
from flagkit.sources import Source, given_text


def env_source(model: Program, env: Mapping[str, str], run: LoadContext) -> Source:
    source = []
    links: set[str] | None = None
    for variable, text in env.items():
        name = model.variables.get(variable)
        if name is None and not variable.startswith(model.env_prefix):
            continue
        if _is_blank(text, name):
            continue
        place = Location(run, "env", variable)
        if links is None and ("_PORT" in variable or "_SERVICE_HOST" in variable):
            from flagkit.sources.links import service_links

            links = service_links(env)
        if links and variable in links and not _asks_for_link(name):
            if name and name.role != "removed":
                place.path = name.field.path if name.field else ""
                place.warn(
                    "ignored, because Kubernetes set it for a Service; "
                    "set enableServiceLinks: false in the pod's spec"
                )
            continue
        if name is None:
            from flagkit.sources.removed import find_removed

            name = find_removed(variable, "_", model.old_variable_stems, model.variables)
        if name:
            source.append(given_text(name, text, place))
        elif model.env_prefix:
            from flagkit.sources.unknown import report_variable

            report_variable(model, place)
    return source


def _is_blank(text: str, name: Binding | None) -> bool:
    """Charts render blanks for what was left unset."""
    setting = name.setting if name and name.role == "value" else None
    if setting and setting.options.allow_empty:
        return False
    return not (text if setting and isinstance(setting.kind, Text) else text.strip())


def _asks_for_link(name: Binding | None) -> bool:
    """`Flag(env="KUBERNETES_SERVICE_HOST")` means just that variable."""
    return bool(name and name.field and "_SERVICE_" in (name.field.options.env or ""))
