"""Tells which program a container starts, and which of its words are that program's arguments."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence

import attrs

from flagkit.model import Program, fold_flag
from flagkit.sources.argv import is_flag, is_value

_SHELLS = r"(a|ba|da|k|z)?sh|busybox|.*\.(ba)?sh"
_PYTHON = r"(python|pypy)[0-9.]*t?"
# Each wrapper, with the words that come between it and the program. None stands for any word.
_WRAPPERS: dict[str, list[str | None]] = {
    **{name: [] for name in ("tini", "tini-static", "dumb-init", "catatonit", "env", "vault-env")},
    **{name: [] for name in ("opentelemetry-instrument", "ddtrace-run", "linkerd-await")},
    **{name: ["run"] for name in ("uv", "poetry", "pdm", "pipenv", "hatch")},
    **{name: [None] for name in ("gosu", "su-exec")},
    "newrelic-admin": ["run-program"],
}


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
    words = command + args
    if not command and words[:1] == ["-m"]:
        words.insert(0, "python")
    elif not command and not _begins_with_a_program(words, names):
        return Start((), words)
    try:
        program, argv = _unwrap(words)
    except ValueError as wrapper:
        return Start((" ".join(words),), hidden_by=str(wrapper))
    if program == "kopf" and "run" in argv:
        return Start(("kopf run", *_kopf_handlers(argv)))  # The arguments are kopf's own.
    return Start((program,), argv)


def _begins_with_a_program(args: list[str], names: Collection[str]) -> bool:
    if not args or is_flag(args[0]):
        return False
    is_known = re.fullmatch(rf"{_PYTHON}|{_SHELLS}|.*\.py|kopf", posixpath.basename(args[0]))
    return args[0].startswith("/") or posixpath.basename(args[0]) in names or bool(is_known)


def has_flag(word: str) -> bool:
    """Say whether a word is a flag, or holds one after a space. Such a word names no program."""
    return is_flag(word) or bool(re.search(r"\s-", word))


def _unwrap(words: list[str]) -> tuple[str, list[str]]:
    """Return the program and its arguments. A ValueError names the wrapper that hides them."""
    while words:
        program, *words = words
        if has_flag(program):
            return program, words  # This is no program. The caller reports it.
        program = posixpath.basename(program)
        if re.fullmatch(_SHELLS, program):
            raise ValueError("a shell")
        if re.fullmatch(_PYTHON, program):
            return _after_python(words)
        between = _WRAPPERS.get(program)
        pairs = zip(between or (), [*words, ""], strict=False)
        if between is None or any(wanted not in (None, word) for wanted, word in pairs):
            return program.removesuffix(".py"), words
        words = words[len(between) :]
        if words and is_flag(words[0]) and "--" in words:
            words = words[words.index("--") + 1 :]
        if words and (is_flag(words[0]) or "=" in words[0]):
            raise ValueError(f"{program}, with options of its own")
    raise ValueError("a wrapper that is given no program")


def _after_python(words: list[str]) -> tuple[str, list[str]]:
    words = list(words)
    while words and is_flag(words[0]):
        # Of Python's options, these four take a value, in the same word or in the next.
        option = re.fullmatch(r"-[A-Za-z]*?([cmWX])(.*)", words.pop(0), re.DOTALL)
        value = option and (option[2] or (words.pop(0) if words else ""))
        if option and option[1] == "m":
            return value or "", words
        if option and option[1] == "c":
            raise ValueError("python -c")
    if not words:
        raise ValueError("python, with no script")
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
    names = {fold_flag(name).lstrip("-") for name in allowed}
    tables = list(program.flags.walk())
    kept: list[str] = []
    before = ""  # The flag that this word may be the value of.
    for word in argv:
        typed = fold_flag(word.partition("=")[0])
        if fold_flag(before).lstrip("-") in names and before and is_value(word):
            is_hosts = not any(word in table.commands for table in tables)
        elif before and is_value(word) and _takes_value(program, before):
            is_hosts = False
        else:
            is_hosts = typed.lstrip("-") in names
        kept += [] if is_hosts else [word]
        before = word if is_flag(word) and "=" not in word else ""
    return kept


def _takes_value(program: Program, flag: str) -> bool:
    spellings = (fold_flag(flag), "-" + fold_flag(flag))
    found = (table.bindings.get(name) for table in program.flags.walk() for name in spellings)
    return any(binding and not binding.stands_alone for binding in found)
