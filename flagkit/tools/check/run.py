"""`flagkit check`: the entrypoint's own loader, on what each container would get."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence

import attrs

from flagkit.base.location import LoadContext, Location
from flagkit.base.problems import ConfigError, Problem, first_lines
from flagkit.base.redaction import MASK
from flagkit.base.streams import write_output
from flagkit.base.text import count, listing, quote, shorten
from flagkit.load import load_program
from flagkit.load.objects import Object
from flagkit.load.precedence import Winners
from flagkit.model import Program
from flagkit.model.fields import Group, Section, Setting
from flagkit.resources.reading import resource_location
from flagkit.sources import Private, Unknown
from flagkit.sources.argv import read_argv
from flagkit.tools.check.admission import CANNOT_START, refusals, repeated_variables
from flagkit.tools.check.command import has_flag, names_of, start_of, without_hosts_words
from flagkit.tools.check.containers import Chooser
from flagkit.tools.check.documents import Part
from flagkit.tools.check.kubelet import Kubelet
from flagkit.tools.check.manifests import OUTSIDE, Manifests
from flagkit.tools.check.mounts import Mounts
from flagkit.tools.check.resources import find_resources, read_resource
from flagkit.tools.check.unread import UnreadVariables, report_unread_flags
from flagkit.tools.check.workloads import Container
from flagkit.tools.target import CommandError, failure, only_variables

# The container runtime sets these. They are not the kubelet's, so no $(VAR) can refer to them.
_RUNTIME_VARIABLES = ("HOSTNAME", "HOME", "PATH")


@attrs.frozen(kw_only=True)
class CheckOptions:
    """The options of `flagkit check`."""

    workloads: Sequence[str]
    containers: Sequence[str]
    allowed_flags: Sequence[str]
    allowed_variables: Sequence[str]
    no_args: bool
    strict: bool


def run_check(program: Program, target: str, paths: Sequence[str], options: CheckOptions) -> int:
    manifests = Manifests(paths)
    names = names_of(program, target)
    chooser = Chooser(program, names, manifests.containers)
    chosen = dict.fromkeys(chooser.choose(options.workloads, options.containers))
    checker = _Checker(program, names, manifests, options)
    failed = warned = False
    for container in chosen:
        context, given = checker.check(container)
        _report(str(container), context, given)
        failed |= bool(context.report.problems)
        warned |= bool(context.report.warnings)

    # A user who has named the containers has already said that the others are not the program.
    is_answered = options.workloads or options.containers
    images = {container.spec["image"].text for container in chosen}
    for container in manifests.containers:
        if container not in chosen:
            advice = f"to check it, pass {chooser.option_for(container)}"
            if not is_answered and chooser.looks_like_ours(container, images):
                warned = True
                why = f"it has the image of {program.options.prog} and only its flags"
                write_output(f"{container}: warning: skipped, though {why}; {advice}\n")
            else:
                write_output(f"{container}: skipped; {advice}\n")
    return int(failed or (warned and options.strict))


def check_resources(program: Program, paths: Sequence[str], options: CheckOptions) -> int:
    if options.workloads or options.containers:
        raise CommandError("--workload and --container are for a FlagSet, and this is a Resource")
    failed = False
    for title, document in find_resources(program, paths):
        location = resource_location(strict=True)
        context = location.context
        with _gathering(title, context):
            read_resource(program, document, location)
        _report(title, context, 0 if context.report.problems else _given_in_spec(program, document))
        failed |= bool(context.report.problems or (options.strict and context.report.warnings))
    return int(failed)


def _given_in_spec(program: Program, document: Part) -> int:
    spec = next(setting.kind for setting in program.settings if setting.path == "spec")
    if not isinstance(spec, Object):  # The author's own hook reads it, as one value.
        return 1 if document["spec"] else 0
    return _given_in_table(spec.group, document["spec"])


def _given_in_table(group: Group, table: Part) -> int:
    given = 0
    for field in group.fields:
        value = table.find(field.key or "")
        if isinstance(field, Section):
            given += _given_in_table(field, value)
        elif value:
            given += 1
    return given


def _given_by_sources(winners: Winners) -> int:
    # A setting that an exclusive rival switched off has that rival's location, and was not given.
    return sum(
        1
        for field, winner in winners.items()
        if isinstance(field, Setting) and winner.location.path == field.path
    )


class _Checker:
    def __init__(
        self, program: Program, names: set[str], manifests: Manifests, options: CheckOptions
    ) -> None:
        self.program = program
        self.names = names
        self.manifests = manifests
        self.options = options
        self.unread = UnreadVariables(program, options.allowed_variables)

    def check(self, container: Container) -> tuple[LoadContext, int]:
        """Return what was found, and how many settings the container gave."""
        kubelet = Kubelet(container, self.manifests)
        context, given = self._load(kubelet)
        if context.report.problems and kubelet.overriders:
            # A problem is certain only if it stays, whatever the outside sources hold.
            in_doubt, _ = self._load(Kubelet(container, self.manifests, doubting=True))
            certain = set(in_doubt.report.problems)
            note = f"; {listing(dict.fromkeys(kubelet.overriders))} may override the value"
            doubtful = [problem for problem in context.report.problems if problem not in certain]
            context.report.warnings += [
                Problem(p.setting, p.origin, p.message + note) for p in doubtful
            ]
            context.report.problems = [
                problem for problem in context.report.problems if problem in certain
            ]
        return context, given

    def _load(self, kubelet: Kubelet) -> tuple[LoadContext, int]:
        program, container = self.program, kubelet.container
        argv = self._arguments(kubelet)
        mounts = Mounts(kubelet)
        context = LoadContext(mounts)
        context.report.problems += [*refusals(container, self.manifests), *kubelet.problems]
        context.report.warnings += [*repeated_variables(container), *kubelet.warnings]
        if "flag" not in program.options.sources:
            report_unread_flags(program, argv, context)
            argv = []
        for where, reference in kubelet.unexpanded:
            is_argument = where.startswith(("args[", "command["))
            if where in program.variables.bindings or (argv and is_argument):
                field = None if is_argument else program.variables.bindings[where].field
                shown = quote(f"$({MASK})" if field and field.private else reference)
                message = f"{shown} stays as it is, as no variable above sets it"
                Location(context).warn(f"{where}: {message}")

        # The variables that no setting reads are judged here, by more rules than a start has.
        unread = self.unread.of(kubelet)
        self.unread.report(unread, kubelet, context)
        env = self._variables(kubelet, context)
        context.other_variables = set(unread) & env.keys()
        context.env = {
            name: text for name, text in env.items() if name not in context.other_variables
        }

        # The program's own factories and validators see the container's variables, as in the pod.
        known = {name: text for name, text in env.items() if not isinstance(text, Unknown)}
        for text in known.values():
            if isinstance(text, Private):
                context.report.secrets.add(text.removeprefix(text.public))
        winners: Winners = {}
        with _gathering(str(container), context), only_variables({**os.environ, **known}):
            _, winners = load_program(program, read_argv(program, argv, context), context, "error")
        for path in mounts.assumed_absent:
            Location(context).leave_unchecked(
                f"the optional file {shorten(path, 300)} is in no volume, and is taken to be absent"
            )
        return context, _given_by_sources(winners)

    def _arguments(self, kubelet: Kubelet) -> list[str]:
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
        env: dict[str, str] = {n: Unknown(OUTSIDE) for n in _RUNTIME_VARIABLES if n in ours}
        for name in ours:  # Only a Service that sets one of these makes a difference.
            env |= kubelet.links.get(name, {})
        env |= kubelet.env
        for prefix, source in kubelet.open_prefixes.items():
            names = [name for name in ours if name.startswith(prefix)]
            env |= {name: Unknown(OUTSIDE, is_certain=False) for name in names if name not in env}
            if names:
                Location(context).leave_unchecked(f"envFrom: {source} {OUTSIDE}")
        return env


@contextlib.contextmanager
def _gathering(subject: str, context: LoadContext) -> Iterator[None]:
    """Run a load, and leave its problems and warnings in the context, in order."""
    try:
        yield
        context.report.warnings = context.report.finish()
    except ConfigError as error:
        context.report.problems, context.report.warnings = error.problems, error.warnings
    except Exception as error:
        reason = failure(error, context.report.explain(error))
        raise CommandError(f"{subject}: the program's own code failed: {reason}") from None


def _report(subject: str, context: LoadContext, given: int) -> None:
    groups = {
        "problem": context.report.problems,
        "warning": context.report.warnings,
        "not checked": context.report.unchecked,
    }
    lines = [
        f"{label}: {line}"
        for label, problems in groups.items()
        for line in first_lines(list(dict.fromkeys(problems)))
    ]
    if context.report.problems:
        lines.append(count(len(context.report.problems), "problem"))
    else:
        lines.append(f"ok, {count(given, 'setting')} given")
    text = "".join(f"{subject}: {line}\n" for line in lines)
    # A default may have been made from the stand-in for the home folder.
    write_output(text.replace(os.environ["HOME"], "~") if len(os.environ["HOME"]) > 1 else text)
