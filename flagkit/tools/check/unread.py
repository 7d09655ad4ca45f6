"""Judges the variables of a container that no setting reads, and the flags that none can."""

from __future__ import annotations

import fnmatch
import functools
from collections.abc import Sequence

from flagkit.base.location import LoadContext, Location
from flagkit.base.text import listing, shorten
from flagkit.model import Program, fold_flag
from flagkit.model.fields import Command, Setting, flag_word, variable_word
from flagkit.model.flag import names_in
from flagkit.sources import Private
from flagkit.sources.unknown import NearMisses, find_removed, report_variable
from flagkit.tools.check.kubelet import Kubelet

# Libraries read the proxy variables, and flagkit itself reads HOME.
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_ALWAYS_ALLOWED = {"HOME", *_PROXIES, *map(str.lower, _PROXIES)}
_MOST_NAMED = 50


class UnreadVariables:
    """Judges variables for one program. `allowed` has the patterns of `--allow-env`."""

    def __init__(self, program: Program, allowed: Sequence[str]) -> None:
        self.program = program
        self.allowed = allowed
        bindings = program.variables.bindings
        # These two give the program's variables by their upper case. The first has no old names.
        self._current = {name.upper(): name for name in bindings if not bindings[name].old}
        self._by_upper_case = {name.upper(): name for name in bindings}
        self._switched_off: set[str] = set()  # The program would read these, if it read any.
        if "env" not in program.options.sources:
            for setting in program.settings:
                self._switched_off.update(_variables_of(setting, program))
        # Many containers have the same variables, and a search for a near name is slow.
        self._near_misses_of = functools.cache(NearMisses(self._current).of)

    def names_in(self, kubelet: Kubelet) -> list[str]:
        """Return those that the container sets, or would set if an optional key were there."""
        table = self.program.variables
        names = dict.fromkeys([*kubelet.env, *kubelet.absent])
        unknown = [name for name in names if name not in table.bindings]
        return [name for name in unknown if not (table.old_stems and find_removed(name, table))]

    def report(self, unread: list[str], kubelet: Kubelet, context: LoadContext) -> None:
        """Fail those that were likely meant for the program, and warn of the others."""
        options = self.program.options
        table = self.program.variables
        declared = {*kubelet.env, *kubelet.absent}
        reads_variables = "env" in options.sources
        others = []
        for name in unread:
            has_prefix = name.startswith(options.prefixes)
            stops_the_start = reads_variables and has_prefix and options.unknown_env == "error"
            # Nothing excuses a variable that would make the program itself refuse to start.
            if self._is_exempt(name, kubelet) and not (stops_the_start and name in kubelet.env):
                continue
            if not reads_variables:
                if has_prefix or name in self._switched_off:
                    Location(context, "env", name).fail(
                        f"nothing reads it, as {options.prog} takes no settings from variables; "
                        f"if other code does, pass --allow-env {shorten(name)}"
                    )
            elif has_prefix:
                report_variable(name, table, Location(context, "env", name), "error")
            elif meant := self._meant_by(name, declared):
                Location(context, "env", name).fail(
                    f"no setting reads it; did you mean {meant}? "
                    f"If not, pass --allow-env {shorten(name)}"
                )
            else:
                others.append(shorten(name))
        if others and not options.env_prefix:
            _warn_of_unread(others, context)

    def _is_exempt(self, name: str, kubelet: Kubelet) -> bool:
        is_allowed = any(fnmatch.fnmatchcase(name, pattern) for pattern in self.allowed)
        return is_allowed or name in _ALWAYS_ALLOWED or name in kubelet.used

    def _meant_by(self, name: str, declared: set[str]) -> str | None:
        if name.upper() in self._by_upper_case:  # Only the letter case differs.
            return self._by_upper_case[name.upper()]
        for near in self._near_misses_of(name.upper()):
            # If the container sets the right name as well, this one is no typo of it.
            if self._current[near] not in declared:
                return self._current[near]
        return None


def _warn_of_unread(names: list[str], context: LoadContext) -> None:
    shown = names[:_MOST_NAMED]
    if len(names) > len(shown):
        shown.append(f"{len(names) - len(shown)} more")
    Location(context).warn(f"no setting reads {listing(shown)}; if that is meant, pass --allow-env")


def report_unread_flags(program: Program, argv: Sequence[str], context: LoadContext) -> None:
    """Report the flags that are named after settings, for a program that reads no flags.

    The other arguments may be a host's.
    """
    if not argv:
        return
    flags = {fold_flag(flag) for setting in program.settings for flag in _flags_of(setting)}
    for word in argv:
        flag = word.partition("=")[0]
        is_public = not isinstance(word, Private) or word.public.startswith(flag)
        if fold_flag(flag) in flags and is_public:
            Location(context, "flag", flag).fail(
                f"nothing reads it, as {program.options.prog} takes no settings from flags; "
                f"if other code does, pass --allow-flag={flag}"
            )


def _name_parts(setting: Setting) -> list[str]:
    """Return the names that make up a setting's flag or variable, with the outermost first."""
    sections = list(setting.lineage())[1:]
    named = [s.name for s in sections if s.options.prefix and not isinstance(s, Command)]
    return [*reversed(named), setting.name]


def _flags_of(setting: Setting) -> list[str]:
    """Return the long flags that the setting would have, if flags were among the sources."""
    usual = "--" + "-".join(map(flag_word, _name_parts(setting)))
    flags = [*names_in(setting.options.flag or usual), *names_in(setting.options.off_flag)]
    return [flag for flag in flags if flag.startswith("--")]


def _variables_of(setting: Setting, program: Program) -> Sequence[str]:
    """Return the variables that the setting would have, if those were among the sources."""
    exact = setting.options.env
    if exact:
        return exact if isinstance(exact, tuple) else [exact]
    words = map(variable_word, _name_parts(setting))
    return [program.options.env_prefix + program.root.naming.env_delimiter.join(words)]
