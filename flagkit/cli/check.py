"""`flagkit check`: the entrypoint's own loader, on what each container would get."""

from __future__ import annotations

import os
from collections.abc import Sequence

from flagkit.base.location import LoadContext
from flagkit.base.problems import ConfigError, Problem, first_lines
from flagkit.base.streams import write_output
from flagkit.base.text import count, quote, shorten
from flagkit.cli.target import CommandError, failure, only_variables
from flagkit.kubernetes import containers as command
from flagkit.kubernetes.kubelet import OUTSIDE, Kubelet
from flagkit.kubernetes.manifests import Container, Manifests
from flagkit.kubernetes.mounts import Mounts
from flagkit.load import load_program
from flagkit.model import Program
from flagkit.sources import Private, Unknown
from flagkit.sources.argv import read_argv


def run_check(
    program: Program,
    target: str,
    paths: Sequence[str],
    wanted: Sequence[str],
    allowed_flags: Sequence[str] | None,
) -> int:
    """`allowed_flags` are a host's own flags. If it is None, all the arguments are the host's."""
    manifests = Manifests(paths)
    names = command.names_of(program, target)
    chosen = command.choose(program, names, manifests.containers, wanted)
    failed = False
    for container in chosen:
        kubelet = Kubelet(container, manifests)
        reads_flags = allowed_flags is not None and "flag" in program.options.sources
        argv = (
            []
            if allowed_flags is None or not reads_flags
            else _arguments(kubelet, names, allowed_flags)
        )
        context = _load(program, kubelet, argv)
        _report(container, context)
        failed |= bool(context.problems)
    for container in () if wanted else manifests.containers:
        if container not in chosen:
            option = f"--container {shorten(container.name)}"
            write_output(f"{container}: skipped; to check it, pass {option}\n")
    return int(failed)


def _arguments(kubelet: Kubelet, names: set[str], allowed: Sequence[str]) -> list[str]:
    try:
        _, argv = command.split_command(kubelet.words("command"), kubelet.words("args"), names)
    except command.Unreadable as wrapper:
        raise CommandError(
            f"{kubelet.container}: cannot tell the arguments, as the command runs through "
            f"{wrapper}; run the program directly, or pass --no-args"
        ) from None
    return command.without_flags(argv, allowed)


def _load(program: Program, kubelet: Kubelet, argv: list[str]) -> LoadContext:
    mounts = Mounts(kubelet)
    env = dict(kubelet.env)
    context = LoadContext(mounts, env)
    context.problems += kubelet.problems
    for prefix, source in kubelet.open_prefixes.items():
        names = [name for name in program.variables.bindings if name.startswith(prefix)]
        env |= {name: Unknown(OUTSIDE, is_certain=False) for name in names if name not in env}
        if names:
            context.unchecked.append(Problem(None, None, f"envFrom: {source} {OUTSIDE}"))
    for where, reference in kubelet.unexpanded:
        if where not in kubelet.env or where in program.variables.bindings:
            message = f"{where}: {quote(reference)} stays as it is, as no variable above sets it"
            context.warnings.append(Problem(None, None, message))

    # The program's own factories and validators see the container's variables, as in the pod.
    known = {name: text for name, text in env.items() if not isinstance(text, Unknown)}
    for text in known.values():
        if isinstance(text, Private):
            context.secrets.add(text.removeprefix(text.public))
    try:
        with only_variables({**os.environ, **known}):
            load_program(program, read_argv(program, argv, context), context, "error")
        context.warnings = context.finish()
    except ConfigError as error:
        context.problems, context.warnings = error.problems, error.warnings
    except Exception as error:
        reason = failure(error, context.explain(error))
        raise CommandError(
            f"{kubelet.container}: the program's own code failed: {reason}"
        ) from None
    for path in mounts.assumed_absent:
        message = (
            f"the optional file {shorten(path, 300)} is in no volume, and is taken to be absent"
        )
        context.unchecked.append(Problem(None, None, message))
    return context


def _report(container: Container, context: LoadContext) -> None:
    groups = {
        "problem": context.problems,
        "warning": context.warnings,
        "not checked": context.unchecked,
    }
    lines = [
        f"{label}: {line}"
        for label, problems in groups.items()
        for line in first_lines(list(dict.fromkeys(problems)))
    ]
    lines.append(count(len(context.problems), "problem") if context.problems else "ok")
    text = "".join(f"{container}: {line}\n" for line in lines)
    # A default may have been made from the stand-in for the home folder.
    write_output(text.replace(os.environ["HOME"], "~") if len(os.environ["HOME"]) > 1 else text)
