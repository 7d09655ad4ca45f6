"""Judges the variables of a container that no setting reads."""

from __future__ import annotations

import fnmatch
import functools
from collections.abc import Sequence

from flagkit.base.location import LoadContext, Location
from flagkit.base.text import listing, shorten
from flagkit.kubernetes.kubelet import Kubelet
from flagkit.model import Program
from flagkit.sources.unknown import NearMisses, find_removed, report_variable

# Libraries read the proxy variables, and flagkit itself reads HOME.
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_ALWAYS_ALLOWED = {"HOME", *_PROXIES, *map(str.lower, _PROXIES)}
_MOST_NAMED = 50


class UnreadVariables:
    """`allowed` has the patterns of `--allow-env`."""

    def __init__(self, program: Program, allowed: Sequence[str]) -> None:
        self.program = program
        self.allowed = allowed
        bindings = program.variables.bindings
        self._current = {name.upper(): name for name in bindings if not bindings[name].old}
        self._near_misses_of = functools.cache(NearMisses(self._current).of)

    def of(self, kubelet: Kubelet) -> list[str]:
        """Return those that the container sets, or would set if an optional key were there."""
        table = self.program.variables
        names = dict.fromkeys([*kubelet.env, *kubelet.absent])
        unknown = [name for name in names if name not in table.bindings]
        return [name for name in unknown if not (table.old_stems and find_removed(name, table))]

    def report(self, unread: list[str], kubelet: Kubelet, context: LoadContext) -> None:
        options, table = self.program.options, self.program.variables
        declared = {*kubelet.env, *kubelet.absent}
        others = []
        for name in unread if "env" in options.sources else ():
            has_prefix = bool(options.env_prefix) and name.startswith(options.env_prefix)
            stops_the_start = has_prefix and options.unknown_env == "error"
            if self._is_exempt(name, kubelet) and not (stops_the_start and name in kubelet.env):
                continue
            if has_prefix:
                report_variable(name, table, Location(context, "env", name), "error")
            elif meant := self._meant_by(name, declared):
                Location(context, "env", name).fail(
                    f"no setting reads it; did you mean {meant}? "
                    f"If not, pass --allow-env {shorten(name)}"
                )
            else:
                others.append(shorten(name))
        if others and not options.env_prefix:
            shown, left = others[:_MOST_NAMED], len(others) - _MOST_NAMED
            names = listing(shown + [f"{left} more"] * (left > 0))
            Location(context).warn(f"no setting reads {names}; if that is meant, pass --allow-env")

    def _is_exempt(self, name: str, kubelet: Kubelet) -> bool:
        is_allowed = any(fnmatch.fnmatchcase(name, pattern) for pattern in self.allowed)
        return is_allowed or name in _ALWAYS_ALLOWED or name in kubelet.used

    def _meant_by(self, name: str, declared: set[str]) -> str | None:
        near = (self._current[found] for found in self._near_misses_of(name.upper()))
        return next((variable for variable in near if variable not in declared), None)
