"""Tells which program a container starts, and which of its words are that program's arguments."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence

import attrs

from flagkit.model import Binding, Program, fold_flag
from flagkit.sources.argv import is_flag, is_value

_SHELLS = r"(a|ba|da|k|z)?sh|busybox|.*\.(ba)?sh"
_PYTHON = r"(python|pypy)[0-9.]*t?"
# Each wrapper, with the words that come between it and the program. None stands for any word.
_WRAPPERS: dict[str, list[str | None]] = {
    "tini": [],
    "tini-static": [],
    "dumb-init": [],
    "catatonit": [],
    "env": [],
    "vault-env": [],
    "opentelemetry-instrument": [],
    "ddtrace-run": [],
    "linkerd-await": [],
    "uv": ["run"],
    "poetry": ["run"],
    "pdm": ["run"],
    "pipenv": ["run"],
    "hatch": ["run"],
    "gosu": [None],
    "su-exec": [None],
    "newrelic-admin": ["run-program"],
}


class _Hidden(Exception):
    """The program and its arguments cannot be seen. The message names what hides them."""


@attrs.frozen
class Start:
    """How a container starts. Two are equal if they start the same program.

    Attributes:
        programs: Its name, or what `kopf run` loads. This is empty for the image's entrypoint.
        hidden_by: What hides the program and its arguments, such as "a shell".
    """

    programs: tuple[str, ...]
    argv: Sequence[str] = attrs.field(default=(), eq=False)
    hidden_by: str = ""


def names_of(program: Program, target: str) -> set[str]:
    """Return the names by which a command may call the program."""
    module = posixpath.basename(target.rpartition(":")[0]).removesuffix(".py")
    prog = program.options.prog
    return {prog, prog.replace("-", "_"), module, module.partition(".")[0]}


def start_of(command: list[str], args: list[str], names: Collection[str]) -> Start:
    """Without a `command`, the image's entrypoint runs, and only `args` can hint at what it is."""
    words = command + args
    if not command and words[:1] == ["-m"]:
        words.insert(0, "python")
    elif not command and not _begins_with_a_program(words, names):
        return Start((), words)
    try:
        program, argv = _unwrap(words)
    except _Hidden as wrapper:
        return Start((" ".join(words),), hidden_by=str(wrapper))
    if program == "kopf" and "run" in argv:
        return Start(("kopf run", *_kopf_handlers(argv)))  # The arguments are kopf's own.
    return Start((program,), argv)


def _begins_with_a_program(args: list[str], names: Collection[str]) -> bool:
    if not args or is_flag(args[0]):
        return False
    name = posixpath.basename(args[0])
    is_known = re.fullmatch(rf"{_PYTHON}|{_SHELLS}|.*\.py|kopf", name) is not None
    return args[0].startswith("/") or name in names or is_known


def has_flag(word: str) -> bool:
    """Say whether a word is a flag, or holds one after a space. Such a word names no program."""
    return is_flag(word) or bool(re.search(r"\s-", word))


def _unwrap(words: list[str]) -> tuple[str, list[str]]:
    """Return the program and its arguments, from behind any wrappers such as tini."""
    while words:
        program, *words = words
        if has_flag(program):
            return program, words  # This is no program. The caller reports it.
        program = posixpath.basename(program)
        if re.fullmatch(_SHELLS, program):
            raise _Hidden("a shell")
        if re.fullmatch(_PYTHON, program):
            return _after_python(words)
        if not _is_wrapper(program, words):
            return program.removesuffix(".py"), words
        words = words[len(_WRAPPERS[program]) :]
        if words and is_flag(words[0]) and "--" in words:
            words = words[words.index("--") + 1 :]
        if words and (is_flag(words[0]) or "=" in words[0]):
            raise _Hidden(f"{program}, with options of its own")
    raise _Hidden("a wrapper that is given no program")


def _is_wrapper(program: str, words: list[str]) -> bool:
    """Say whether the program starts another one. `uv run` does, and `uv sync` does not."""
    if program not in _WRAPPERS:
        return False
    for at, wanted in enumerate(_WRAPPERS[program]):
        if wanted is not None and words[at : at + 1] != [wanted]:
            return False
    return True


def _after_python(words: list[str]) -> tuple[str, list[str]]:
    """Return the module or the script that Python runs, and its arguments."""
    words = list(words)
    while words and is_flag(words[0]):
        # Of Python's options, these four take a value, in the same word or in the next.
        option = re.fullmatch(r"-[A-Za-z]*?([cmWX])(.*)", words.pop(0), re.DOTALL)
        if not option:
            continue
        letter, value = option.groups()
        if not value and words:
            value = words.pop(0)
        if letter == "m":
            return value, words
        if letter == "c":
            raise _Hidden("python -c")
    if not words:
        raise _Hidden("python, with no script")
    return posixpath.basename(words[0]).removesuffix(".py"), words[1:]


def _kopf_handlers(argv: list[str]) -> list[str]:
    found = []
    for before, word in zip(["", *argv], argv, strict=False):
        if before in ("-m", "--module") or word.startswith("--module="):
            found.append(word.removeprefix("--module="))
        elif word.endswith(".py"):
            found.append(posixpath.basename(word).removesuffix(".py"))
    return found


def without_hosts_words(program: Program, argv: Sequence[str], allowed: Sequence[str]) -> list[str]:
    """Drop a host's own flags, each with its value, and its subcommands."""
    names = {_bare_name(name) for name in allowed}
    tables = list(program.flags.walk())
    kept: list[str] = []
    open_flag = ""  # The word before, if it is a flag that has no value yet.
    for word in argv:
        may_be_value = bool(open_flag) and is_value(word)
        if may_be_value and _bare_name(open_flag) in names:
            # It is the value of the host's flag, unless it is one of the program's commands.
            is_ours = any(word in table.commands for table in tables)
        elif may_be_value and _takes_value(program, open_flag):
            is_ours = True
        else:
            is_ours = _bare_name(word.partition("=")[0]) not in names
        if is_ours:
            kept.append(word)
        open_flag = word if is_flag(word) and "=" not in word else ""
    return kept


def _bare_name(flag: str) -> str:
    return fold_flag(flag).lstrip("-")


def _takes_value(program: Program, flag: str) -> bool:
    return any(not binding.stands_alone for binding in bindings_of(program, flag))


def bindings_of(program: Program, flag: str) -> list[Binding]:
    """Return what a flag means in each of the program's commands. Go's `-name` is `--name`."""
    found = []
    for table in program.flags.walk():
        for spelling in (fold_flag(flag), "-" + fold_flag(flag)):
            if spelling in table.bindings:
                found.append(table.bindings[spelling])
    return found
