"""Environment variables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from flagkit.base.location import LoadContext, Location
from flagkit.base.text import without_line_ending
from flagkit.kinds.scalars import Text
from flagkit.model import Binding, Program, UnknownEnv
from flagkit.model.fields import Setting
from flagkit.sources import Given, Source, Unknown, given_text, part_of


def env_source(variables: VariableReader, env: Mapping[str, str], context: LoadContext) -> Source:
    """Return what the process's variables give."""
    entries = []
    links: set[str] | None = None
    for name, text in env.items():
        if not variables.may_be_ours(name):
            continue
        location = Location(context, "env", name)
        # Look for service links only once a variable might be one.
        if links is None and ("_PORT" in name or "_SERVICE_HOST" in name):
            from flagkit.sources.links import service_links

            links = service_links(env)
        binding = variables.binding_of(name) if links and name in links else None
        if not (links and name in links) or _asks_for_link(name, binding):
            entries.append((name, text, location))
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
        binding = first = self.table.bindings.get(name)
        while (
            binding
            and binding.rival
            and binding.field
            and binding.field.command not in self.commands
        ):
            binding = binding.rival
        return binding or first

    def read(self, entries: Iterable[tuple[str, str, Location]]) -> Source:
        """Each entry is a variable's name, its text and its location."""
        source = Source()
        with_several_names: dict[Setting, list[tuple[int, Given]]] = {}
        entries = list(entries)
        names = {name for name, _, _ in entries}
        for name, text, location in entries:
            binding = self.binding_of(name)
            if isinstance(text, Unknown) and not text.is_certain:
                source.may_set += [binding.setting] if binding and binding.setting else []
                continue
            if is_blank(text, binding, location):
                continue
            if binding is None and name.upper() in self.table.bindings:
                # Some libraries ignore the letter case. A chart may also set both forms on purpose.
                if name.upper() not in names and self.unknown_env != "ignore":
                    location.warn(f"ignored, since letter case counts; write {name.upper()}")
                continue
            binding = binding or self._unknown(name, location)
            if binding is None:
                continue
            given, setting = (
                given_text(binding, variable_text(text, binding, location), location),
                binding.setting,
            )
            if setting and isinstance(setting.options.env, tuple):
                with_several_names.setdefault(setting, []).append(
                    (_rank(binding.note or name, setting), given)
                )
            else:
                source.given.append(given)

        for ranked in with_several_names.values():
            first = min(rank for rank, _ in ranked)
            for rank, given in ranked:
                (source.given if rank == first else source.unused).append(given)
        return source

    def _unknown(self, name: str, location: Location) -> Binding | None:
        from flagkit.sources.unknown import find_removed, report_variable

        removed = find_removed(name, self.table)
        if removed is None and name.startswith(self.all_prefixes):
            report_variable(name, self.table, location, self.unknown_env)
        return removed


def _rank(name: str, setting: Setting) -> int:
    """Return the place of a name among a setting's variables. Any other is as good as the first."""
    variables = setting.variables
    name = name if name in variables else name.removesuffix("_FILE")
    return variables.index(name) if name in variables else 0


def is_blank(text: str, binding: Binding | None, location: Location) -> bool:
    """Say whether a variable counts as unset. Charts render a blank for a value that is unset."""
    setting = binding.setting if binding and binding.role == "value" else None
    if isinstance(text, Unknown) or (setting and setting.options.allow_empty):
        return False
    if binding is None or setting is None:
        return not text.strip()
    is_text = isinstance(setting.kind, Text) and not setting.kind.secret
    if is_text or setting.kind.keeps_spaces or (setting.kind.secret and setting.options.verbatim):
        return not variable_text(text, binding, location)
    return not text.strip()


def variable_text(text: str, binding: Binding, location: Location) -> str:
    """Drop the line ending that `echo` or a YAML block left at the end of one line."""
    field = binding.field
    if not text.endswith(("\n", "\r")) or (field and field.options.verbatim):
        return text
    # `echo > key` leaves a line ending alone. Only in a plain variable may that be meant as text.
    is_key_file = location.kind == "file" and not location.is_in_dotenv
    if not text.strip("\r\n") and (is_key_file or (field and field.private)):
        return part_of(text, "")
    return part_of(text, without_line_ending(text))


def _asks_for_link(name: str, binding: Binding | None) -> bool:
    """An author who writes `Flag(env="KUBERNETES_SERVICE_HOST")` wants the service link."""
    return bool(binding and binding.field and binding.field.options.env and "_SERVICE_" in name)
