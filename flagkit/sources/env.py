"""Matches environment variables to settings, and says when a variable counts as unset."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from flagkit.base.location import LoadContext, Location
from flagkit.base.text import without_line_ending
from flagkit.kinds.scalars import Text
from flagkit.model import Binding, Program, UnknownEnv
from flagkit.model.fields import Setting
from flagkit.sources import Given, Source, Unknown, given_text, part_of


def env_source(variables: VariableReader, env: Mapping[str, str], context: LoadContext) -> Source:
    """Return what the process's variables give."""
    ours = [name for name in env if variables.may_be_ours(name)]
    links: set[str] = set()
    # The name of every service link has one of these two parts.
    if any("_PORT" in name or "_SERVICE_HOST" in name for name in ours):
        from flagkit.sources.links import service_links

        links = service_links(env)
    entries = []
    for name in ours:
        location = Location(context, "env", name)
        binding = variables.binding_of(name)
        if name not in links or _asks_for_link(name, binding):
            entries.append((name, env[name], location))
        elif binding and binding.role != "removed":
            location.at(binding.path, "").warn(
                "ignored, because Kubernetes set it for a Service; "
                "set enableServiceLinks: false in the pod's spec"
            )
    return variables.read(entries)


class VariableReader:
    """Matches variables to settings. They come from the process, or from a .env file."""

    def __init__(
        self, program: Program, commands: Sequence[object], unknown_env: UnknownEnv
    ) -> None:
        self.table = program.variables
        self.prefix = program.options.env_prefix
        self.all_prefixes = program.options.prefixes
        self.is_on = "env" in program.options.sources
        self.commands = commands
        self.unknown_env: UnknownEnv = unknown_env

    def may_be_ours(self, name: str) -> bool:
        if name in self.table.bindings:
            return True
        has_prefix = name.startswith((self.prefix, *self.all_prefixes))
        return self.is_on and (has_prefix or name.upper() in self.table.bindings)

    def binding_of(self, name: str) -> Binding | None:
        """If several commands read the variable, return its binding for the one that runs."""
        binding = self.table.bindings.get(name)
        # Each binding's `rival` is that of the next command which reads the same variable.
        while binding and binding.rival and binding.field:
            if binding.field.command in self.commands:
                break
            binding = binding.rival
        return binding

    def read(self, entries: list[tuple[str, str, Location]]) -> Source:
        """Return what some variables give. Each entry is a name, its text and its location."""
        source = Source()
        with_several_names: dict[Setting, list[tuple[int, Given]]] = {}
        names = {name for name, _, _ in entries}
        for name, text, location in entries:
            binding = self.binding_of(name)
            if isinstance(text, Unknown) and not text.is_certain:
                if binding and binding.setting:
                    source.may_set.append(binding.setting)
                continue
            if is_blank(text, binding, location):
                continue
            if binding is None:
                binding = self._report_unless_removed(name, names, location)
            if binding is None:
                continue
            given = given_text(binding, variable_text(text, binding, location), location)
            setting = binding.setting
            if setting and isinstance(setting.options.env, tuple):
                # The note of an old name is the name that has replaced it.
                rank = _rank(binding.note or name, setting)
                with_several_names.setdefault(setting, []).append((rank, given))
            else:
                source.given.append(given)

        for ranked in with_several_names.values():
            _use_the_first_name(ranked, source)
        return source

    def _report_unless_removed(
        self, name: str, all_names: set[str], location: Location
    ) -> Binding | None:
        """Report a variable that no setting reads, or return the removed setting that it is of."""
        from flagkit.sources.unknown import find_removed, report_variable

        if name.upper() in self.table.bindings:
            # Some libraries ignore the letter case. A chart may also set both forms on purpose.
            if name.upper() not in all_names and self.unknown_env != "ignore":
                location.warn(f"ignored, since letter case counts; write {name.upper()}")
            return None
        removed = find_removed(name, self.table)
        if removed is None and name.startswith(self.all_prefixes):
            report_variable(name, self.table, location, self.unknown_env)
        return removed


def _use_the_first_name(ranked: list[tuple[int, Given]], source: Source) -> None:
    """Of a setting's variables that are set, the one that its author listed first wins."""
    first = min(rank for rank, _ in ranked)
    for rank, given in ranked:
        if rank == first:
            source.given.append(given)
        else:
            source.unused.append(given)


def _rank(name: str, setting: Setting) -> int:
    """Return the place of a name among a setting's variables, or 0 if it is not listed."""
    variables = setting.variables
    if name not in variables:
        name = name.removesuffix("_FILE")
    return variables.index(name) if name in variables else 0


def is_blank(text: str, binding: Binding | None, location: Location) -> bool:
    """Say whether a variable counts as unset. Charts render a blank for a value that is unset."""
    setting = binding.setting if binding and binding.role == "value" else None
    if isinstance(text, Unknown) or (setting and setting.options.allow_empty):
        return False
    if binding is None or setting is None:
        return not text.strip()
    # Spaces alone are a value only for a type in which spaces have a meaning.
    is_text = isinstance(setting.kind, Text) and not setting.kind.secret
    if is_text or setting.kind.keeps_spaces or (setting.kind.secret and setting.options.verbatim):
        return not variable_text(text, binding, location)
    return not text.strip()


def variable_text(text: str, binding: Binding, location: Location) -> str:
    """Drop the line ending that `echo` or a YAML block left at the end of one line."""
    field = binding.field
    if not text.endswith(("\n", "\r")) or (field and field.options.verbatim):
        return text
    # `echo > key` writes nothing but a line ending. In a key's file or a secret, that means empty.
    is_key_file = location.kind == "file" and not location.is_in_dotenv
    if not text.strip("\r\n") and (is_key_file or (field and field.private)):
        return part_of(text, "")
    return part_of(text, without_line_ending(text))


def _asks_for_link(name: str, binding: Binding | None) -> bool:
    """An author who writes `Flag(env="KUBERNETES_SERVICE_HOST")` wants the service link."""
    return bool(binding and binding.field and binding.field.options.env and "_SERVICE_" in name)
