"""Environment variables."""

from __future__ import annotations

from collections.abc import Mapping

from flagkit.base.location import LoadContext, Location
from flagkit.base.text import without_line_ending
from flagkit.kinds.scalars import PatternText, Text
from flagkit.model import Binding, Program, UnknownEnv
from flagkit.sources import Source, Unknown, given_text, part_of


def env_source(
    program: Program, env: Mapping[str, str], context: LoadContext, unknown_env: UnknownEnv
) -> Source:
    source = Source()
    prefix, bindings = program.options.env_prefix, program.variables.bindings
    links: set[str] | None = None
    for variable, text in env.items():
        binding = bindings.get(variable)
        if binding is None and not variable.startswith(prefix):
            continue
        if isinstance(text, Unknown) and not text.is_certain:
            source.may_set += [binding.setting] if binding and binding.setting else []
            continue
        if is_blank(text, binding):
            continue

        # Look for service links only once a variable might be one.
        if links is None and ("_PORT" in variable or "_SERVICE_HOST" in variable):
            from flagkit.sources.links import service_links

            links = service_links(env)
        if links and variable in links and not _asks_for_link(binding):
            if binding and binding.role != "removed":
                Location(context, "env", variable, binding.path).warn(
                    "ignored, because Kubernetes set it for a Service; "
                    "set enableServiceLinks: false in the pod's spec"
                )
            continue

        if binding is None:
            from flagkit.sources.unknown import find_removed, report_variable

            binding = find_removed(variable, program.variables)
            if binding is None and prefix:
                report_variable(program.variables, Location(context, "env", variable), unknown_env)
        if binding:
            text = variable_text(text, binding)
            source.given.append(given_text(binding, text, context, "env", variable))
    return source


def is_blank(text: str, binding: Binding | None) -> bool:
    """Say whether a variable counts as unset. Charts render a blank for a value that is unset."""
    setting = binding.setting if binding and binding.role == "value" else None
    if isinstance(text, Unknown) or (setting and setting.options.allow_empty):
        return False
    spaces_count = setting and isinstance(setting.kind, (Text, PatternText))
    return not (text if spaces_count else text.strip())


def variable_text(text: str, binding: Binding) -> str:
    """Drop the line ending that `echo` or a YAML block left at the end of one line."""
    if not text.endswith(("\n", "\r")) or (binding.field and binding.field.options.verbatim):
        return text
    return part_of(text, without_line_ending(text))


def _asks_for_link(binding: Binding | None) -> bool:
    """An author who writes `Flag(env="KUBERNETES_SERVICE_HOST")` wants the service link."""
    return bool(binding and binding.field and "_SERVICE_" in (binding.field.options.env or ""))
