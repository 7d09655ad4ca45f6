"""Runs the program's own loader on the arguments, variables and files of one container."""

from __future__ import annotations

import os

import attrs

from flagkit.base import MASK
from flagkit.base.location import LoadContext, Location
from flagkit.base.problems import Problem
from flagkit.base.text import listing, quote, shorten
from flagkit.load import load_program
from flagkit.load.parse import Winners
from flagkit.model import Program
from flagkit.model.fields import Setting
from flagkit.sources import Private, Unknown
from flagkit.sources.argv import read_argv
from flagkit.sources.providers import NOT_ASKED
from flagkit.tools.check.admission import CANNOT_START, refusals, repeated_variables
from flagkit.tools.check.command import has_flag, start_of, without_hosts_words
from flagkit.tools.check.findings import Checked, Subject, gathering
from flagkit.tools.check.kubelet import Kubelet
from flagkit.tools.check.manifests import OUTSIDE, Manifests
from flagkit.tools.check.mounts import Mounts
from flagkit.tools.check.options import CheckOptions
from flagkit.tools.check.unread import UnreadVariables, report_unread_flags
from flagkit.tools.check.workloads import Container
from flagkit.tools.target import CommandError, only_variables

# The container runtime sets these. They are not the kubelet's, so no $(VAR) can refer to them.
_RUNTIME_VARIABLES = ("HOSTNAME", "HOME", "PATH")


@attrs.define
class ContainerLoader:
    """Checks the containers of one program. A command may call the program by any of `names`."""

    program: Program
    names: set[str]
    manifests: Manifests
    options: CheckOptions
    _unread: UnreadVariables = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self._unread = UnreadVariables(self.program, self.options.allowed_variables)

    def check(self, container: Container) -> Checked:
        kubelet = Kubelet(container, self.manifests)
        checked = self._load(kubelet)
        if not (checked.problems and kubelet.overriders):
            return checked

        # A ConfigMap or a Secret that is not in the manifests may override a wrong value. So load
        # again without such values. A problem that goes away then is only a warning.
        remaining = set(self._load(Kubelet(container, self.manifests, doubting=True)).problems)
        note = f"; {listing(dict.fromkeys(kubelet.overriders))} may override the value"
        problems = []
        warnings = list(checked.warnings)
        for problem in checked.problems:
            if problem in remaining:
                problems.append(problem)
            else:
                warnings.append(Problem(problem.setting, problem.origin, problem.message + note))
        return attrs.evolve(checked, problems=problems, warnings=warnings)

    def _load(self, kubelet: Kubelet) -> Checked:
        program = self.program
        container = kubelet.container
        argv = self._arguments(kubelet)
        mounts = Mounts(kubelet)
        context = LoadContext(mounts)
        context.answers = dict.fromkeys(program.options.providers, NOT_ASKED)
        report = context.report
        report.problems += [*refusals(container, self.manifests), *kubelet.problems]
        report.warnings += [*repeated_variables(container), *kubelet.warnings]
        if "flag" not in program.options.sources:
            report_unread_flags(program, argv, context)
            argv = []
        self._warn_of_unexpanded(kubelet, context, reads_arguments=bool(argv))
        known = self._give_variables(kubelet, context)

        # The program's own factories and validators see the container's variables, as in the pod.
        winners: Winners = {}
        with gathering(str(container), report), only_variables({**os.environ, **known}):
            _, winners = load_program(program, read_argv(program, argv, context), context, "error")
        for path in mounts.assumed_absent:
            Location(context).leave_unchecked(
                f"the optional file {shorten(path, 300)} is in no volume, and is taken to be absent"
            )
        _note_left_to_providers(program, context)
        given = _count_given(winners)
        subject = Subject.of_container(container)
        return Checked(subject, report.problems, report.warnings, report.unchecked, given)

    def _warn_of_unexpanded(
        self, kubelet: Kubelet, context: LoadContext, reads_arguments: bool
    ) -> None:
        """Warn of each `$(VAR)` that refers to nothing, if the program reads the text it is in."""
        bindings = self.program.variables.bindings
        for where, reference in kubelet.unexpanded:
            if where.startswith(("args[", "command[")):
                if not reads_arguments:
                    continue
            elif where in bindings:
                field = bindings[where].field
                if field and field.private:
                    reference = f"$({MASK})"
            else:
                continue
            message = f"{quote(reference)} stays as it is, as no variable above sets it"
            Location(context).warn(f"{where}: {message}")

    def _give_variables(self, kubelet: Kubelet, context: LoadContext) -> dict[str, str]:
        """Put the container's variables into the context. Return those whose values are known."""
        # The variables that no setting reads are judged here, by more rules than a start has.
        unread = self._unread.names_in(kubelet)
        self._unread.report(unread, kubelet, context)
        env = self._variables(kubelet, context)
        others = set(unread) & env.keys()
        context.other_variables = others
        context.env = {name: text for name, text in env.items() if name not in others}

        known = {name: text for name, text in env.items() if not isinstance(text, Unknown)}
        for text in known.values():
            if isinstance(text, Private):
                context.report.secrets.add(text.removeprefix(text.public))
        return known

    def _arguments(self, kubelet: Kubelet) -> list[str]:
        """Return the words of the container's command that the program reads as its own."""
        start = start_of(kubelet.words("command"), kubelet.words("args"), self.names)
        if any(map(has_flag, start.programs)) and not start.hidden_by:
            kubelet.fail(
                f"its command must begin with a program, in an item of its own; {CANNOT_START}"
            )
        reads_flags = "flag" in self.program.options.sources
        if self.options.no_args or (start.hidden_by and not reads_flags):
            return []
        if start.hidden_by:
            raise CommandError(
                f"{kubelet.container}: cannot tell the arguments, as the command runs through "
                f"{start.hidden_by}; run the program directly, or pass --no-args"
            )
        return without_hosts_words(self.program, start.argv, self.options.allowed_flags)

    def _variables(self, kubelet: Kubelet, context: LoadContext) -> dict[str, str]:
        """Return the container's variables, with those that Services or outside sources add."""
        ours = self.program.variables.bindings
        env: dict[str, str] = {
            name: Unknown(OUTSIDE) for name in _RUNTIME_VARIABLES if name in ours
        }
        for name in ours:  # Only a Service that sets one of these makes a difference.
            env |= kubelet.links.get(name, {})
        env |= kubelet.env
        for prefix, source in kubelet.open_prefixes.items():
            names = [name for name in ours if name.startswith(prefix)]
            env |= {name: Unknown(OUTSIDE, is_certain=False) for name in names if name not in env}
            if names:
                Location(context).leave_unchecked(f"envFrom: {source} {OUTSIDE}")
        return env


def _note_left_to_providers(program: Program, context: LoadContext) -> None:
    """Name each required setting that is not reported as missing, since a provider may give it."""
    if not program.options.providers:
        return
    message = f"required, and left to the provider {listing(program.options.providers)}"
    for setting in program.settings:
        if setting.key and setting.path in context.report.assumed_set:
            Location(context).at(setting.path, setting.path).leave_unchecked(message)


def _count_given(winners: Winners) -> int:
    given = 0
    for field, winner in winners.items():
        # If one of two exclusive settings is given, the other gets its location, but is not given.
        if isinstance(field, Setting) and winner.location.path == field.path:
            given += 1
    return given
