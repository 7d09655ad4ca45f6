"""Tells which containers run the program, and which of their words are its arguments."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from flagkit.base.text import listing, shorten
from flagkit.kubernetes.manifests import CannotCheck, Container
from flagkit.model import Program, fold_flag
from flagkit.sources.argv import is_flag, is_value

_SHELLS = r"(a|ba|da|k|z)?sh|busybox|.*\.(ba)?sh"
_PYTHON = r"(python|pypy)[0-9.]*t?"
_INITS = ("tini", "tini-static", "dumb-init", "catatonit")
_RUNNERS = ("uv", "poetry", "pdm", "pipenv", "hatch")


class Unreadable(Exception):
    """The command starts the program in a way that hides its arguments."""


def split_command(command: list[str], args: list[str], names: set[str]) -> tuple[str, list[str]]:
    """Return the program's name and its arguments. The name is empty if only the image has it."""
    words = command + args
    if not command:  # The image has the entrypoint, unless the arguments begin with one.
        first = posixpath.basename(words[0]) if words and not is_flag(words[0]) else ""
        if words[:1] == ["-m"]:
            return _after_python(words)
        if not (first in names or re.fullmatch(rf"{_PYTHON}|{_SHELLS}|.*\.py", first)):
            return "", words
    while words:
        program, *words = words
        program = posixpath.basename(program)
        if re.fullmatch(_SHELLS, program):
            raise Unreadable("a shell")
        if re.fullmatch(_PYTHON, program):
            return _after_python(words)
        if program in _INITS and "--" in words:
            words = words[words.index("--") + 1 :]
        elif program in _RUNNERS and words[:1] == ["run"]:
            words = words[1:]
        elif program not in (*_INITS, "env"):
            return program.removesuffix(".py"), words
        if words and (is_flag(words[0]) or "=" in words[0]):
            raise Unreadable(f"{program}, with options of its own")
    raise Unreadable("a wrapper that is given no program")


def _after_python(words: list[str]) -> tuple[str, list[str]]:
    words = list(words)
    while words and is_flag(words[0]):
        # Of Python's options, these four take a value, in the same word or in the next.
        option = re.fullmatch(r"-[A-Za-z]*?([cmWX])(.*)", words.pop(0), re.DOTALL)
        value = option and (option[2] or (words.pop(0) if words else ""))
        if option and option[1] == "m":
            return value or "", words
        if option and option[1] == "c":
            raise Unreadable("python -c")
    if not words:
        raise Unreadable("python, with no script")
    return posixpath.basename(words[0]).removesuffix(".py"), words[1:]


def without_flags(argv: list[str], allowed: Sequence[str]) -> list[str]:
    """Drop a host's own flags, each with its value, and its subcommands."""
    names = {fold_flag(name).lstrip("-") for name in allowed}
    kept: list[str] = []
    before = ""
    for word in argv:
        flag = before if is_flag(before) and "=" not in before and is_value(word) else word
        is_hosts = fold_flag(flag.partition("=")[0]).lstrip("-") in names
        kept += [] if is_hosts else [word]
        before = word
    return kept


def names_of(model: Program, target: str) -> set[str]:
    """Return the names by which a command might call the program."""
    where = target.rpartition(":")[0]
    module = posixpath.basename(where).removesuffix(".py")
    return {
        model.options.prog,
        model.options.prog.replace("-", "_"),
        module,
        module.partition(".")[0],
    }


def choose(
    model: Program, names: set[str], containers: list[Container], wanted: Sequence[str]
) -> list[Container]:
    """Return the containers to check. Where that cannot be told, ask the user."""
    everyone = listing(sorted({shorten(c.name) for c in containers})[:20] or [""])
    if not containers:
        raise CannotCheck("the manifests hold no container")
    for name in set(wanted) - {container.name for container in containers}:
        raise CannotCheck(f"no container is called {name}; --container takes {everyone}")
    if wanted:
        return [container for container in containers if container.name in wanted]
    main = [container for container in containers if not container.is_init]
    pods: dict[int, list[Container]] = {}
    for container in main:
        pods.setdefault(id(container.pod), []).append(container)
    chosen = {c for pod in pods.values() for c in _recognised(model, names, pod)}
    if not chosen and len({container.name for container in main}) == 1:
        return main
    starts = {_start(container) for container in chosen}
    chosen |= {pod[0] for pod in pods.values() if len(pod) == 1 and _start(pod[0]) in starts}
    others = (c for pod in pods.values() if chosen.isdisjoint(pod) for c in pod)
    if not chosen or any(_sets_ours(model, c) or any(_flags_ours(model, c)) for c in others):
        raise CannotCheck(
            f"which container runs {model.options.prog}? Pass --container with {everyone}"
        )
    return [container for container in main if container in chosen]


def _recognised(model: Program, names: set[str], pod: list[Container]) -> list[Container]:
    named = [c for c in pod if c.name == model.options.prog or _program(c, names) in names]
    if named or len(pod) > 1:  # A sidecar may share the program's image, variables and flags.
        return named
    flags = _flags_ours(model, pod[0])
    if sum(flags) * 2 > len(flags):
        return pod
    image = posixpath.basename(pod[0].spec["image"].text).partition("@")[0].partition(":")[0]
    is_ours = image == model.options.prog or _sets_ours(model, pod[0])
    return pod if is_ours and not _program(pod[0], names) else []


def _words(container: Container, key: str) -> list[str]:
    return [part.text for part in container.spec[key]]


def _program(container: Container, names: set[str]) -> str:
    try:
        return split_command(_words(container, "command"), _words(container, "args"), names)[0]
    except Unreadable as wrapper:
        return str(wrapper)


def _start(container: Container) -> tuple[str, ...]:
    return container.spec["image"].text, *_words(container, "command")


def _sets_ours(model: Program, container: Container) -> bool:
    variables = (entry["name"].text for entry in container.spec["env"])
    return bool(model.options.env_prefix) and any(
        name in model.variables.bindings for name in variables
    )


def _flags_ours(model: Program, container: Container) -> list[bool]:
    """For each of its long flags, whether it is a setting's. Any program may have --config."""
    words = _words(container, "command") + _words(container, "args")
    flags = (fold_flag(word.partition("=")[0]) for word in words if word.startswith("--"))
    names = (model.flags.bindings.get(flag) for flag in flags if flag != model.options.config_flag)
    return [bool(name and (name.field or name.old)) for name in names]
