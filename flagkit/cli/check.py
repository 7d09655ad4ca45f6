"""`flagkit check`: the entrypoint's own loader, on what each container would get."""

from __future__ import annotations

from collections.abc import Sequence

from flagkit.base.location import LoadContext, Location
from flagkit.base.problems import ConfigError, Problem, first_lines
from flagkit.base.text import MASK, count, escape, quote, shorten
from flagkit.cli import command
from flagkit.cli.kubelet import UNKNOWN, Kubelet
from flagkit.cli.manifests import Container, Manifests
from flagkit.cli.mounts import Mounts
from flagkit.cli.target import CommandError
from flagkit.loaded import Inputs
from flagkit.model.fields import Program
from flagkit.sources.argv import read_argv

_OUTSIDE = "is not in the manifests"


class _PartialRun(LoadContext):
    """A load in which some input is unknown. That is noted, and never held against the chart."""

    unknown_env = "error"

    def __init__(self, model: Program, kubelet: Kubelet) -> None:
        self.mounts = Mounts(kubelet)
        super().__init__(self.mounts)
        self.model = model
        self.kubelet = kubelet
        self.unchecked: list[Problem] = []
        self.secrets |= kubelet.secrets
        self.hides_any = False  # an unknown argument may set anything
        prefixes = tuple(kubelet.open_prefixes)
        self.open_variables = {name for name in model.variables if name.startswith(prefixes)}
        for prefix, source in kubelet.open_prefixes.items():
            if any(name.startswith(prefix) for name in model.variables):
                self.unchecked.append(Problem(None, None, f"envFrom: {source} {_OUTSIDE}"))

    def sees_all(self) -> bool:
        return False

    def skips(self, text: str, place: Location) -> bool:
        for reference in self.kubelet.unexpanded:
            if place.kind != "file" and reference in text and not place.private:
                place.warn(f"{quote(reference)} stays as it is, as no variable above sets it")
        if UNKNOWN not in text or place.kind == "file":
            return False
        if not place.name:
            self.hides_any = True
            self.unchecked.append(Problem(None, None, f"the text of an argument {_OUTSIDE}"))
        else:
            self.hides_keys |= not place.path  # it names a config file
            self.unchecked.append(Problem(place.path, place.origin, f"its value {_OUTSIDE}"))
        return True

    def skips_file(self, place: Location) -> None:
        self.hides_keys |= not place.path
        what = f"the file of {place.path}" if place.path else "its content"
        self.unchecked.append(Problem(place.path, place.origin, f"{what} {_OUTSIDE}"))

    def may_be_set(self, variable: str | None, key: str | None) -> bool:
        hides_keys = self.hides_keys or (
            self.model.config_variable in self.open_variables and not self.files
        )
        is_open = variable and {variable, variable + "_FILE"} & self.open_variables
        return bool(self.hides_any or is_open or (key and hides_keys))

    def is_private(self, text: str) -> bool:
        return any(secret and (secret in text or text in secret) for secret in self.kubelet.secrets)

    def is_private_file(self, path: str) -> bool:
        return self.mounts.is_secret(path)


def run_check(
    model: Program,
    target: str,
    paths: Sequence[str],
    wanted: Sequence[str],
    allowed_flags: Sequence[str] | None,
) -> int:
    """`allowed_flags` are a host's own; None leaves all the arguments to the host."""
    manifests = Manifests(paths)
    names = command.names_of(model, target)
    chosen = command.choose(model, names, manifests.containers, wanted)
    failed = False
    for container in chosen:
        kubelet = Kubelet(container, manifests)
        argv = [] if allowed_flags is None else _arguments(kubelet, names, allowed_flags)
        run = _load(model, kubelet, argv)
        _report(container, run)
        failed |= bool(run.problems)
    for container in () if wanted else manifests.containers:
        if container not in chosen:
            print(f"{container}: skipped; to check it, pass --container {shorten(container.name)}")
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


def _load(model: Program, kubelet: Kubelet, argv: list[str]) -> _PartialRun:
    run = _PartialRun(model, kubelet)
    run.problems += kubelet.problems
    uses, _ = read_argv(model, argv, run)
    try:
        run.warnings = Inputs(model, uses, kubelet.env).load(run).warnings
    except ConfigError as error:
        run.problems, run.warnings = error.problems, error.warnings
    except Exception as error:
        raise CommandError(
            f"{kubelet.container}: the program's own code failed: {run.explain(error)}"
        ) from None
    for path in run.mounts.assumed_absent:
        message = f"the optional file {escape(path)} is in no volume, and is taken to be absent"
        run.unchecked.append(Problem(None, None, message))
    return run


def _report(container: Container, run: _PartialRun) -> None:
    groups = {"problem": run.problems, "warning": run.warnings, "not checked": run.unchecked}
    for label, problems in groups.items():
        for line in first_lines(list(dict.fromkeys(problems))):
            print(f"{container}: {label}: {_without_secrets(line, run.kubelet.secrets)}")
    print(f"{container}: {count(len(run.problems), 'problem') if run.problems else 'ok'}")


def _without_secrets(line: str, secrets: set[str]) -> str:
    """Values are never shown, but `$(VAR)` can also put a Secret's data in a name or a path."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret.strip()) >= 4:
            line = line.replace(escape(secret.strip()), MASK)
    return line
