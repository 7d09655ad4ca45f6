"""The public class through which a program declares and loads its settings."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Final, Generic, Literal, TypeVar

from attrs import NOTHING

from flagkit.base.disk import Disk
from flagkit.base.location import LoadContext
from flagkit.base.problems import ConfigError, DeclarationError, Problem
from flagkit.declare import declare_program, names
from flagkit.declare.checks import check_choice, check_has_fields
from flagkit.declare.hints import Hooked
from flagkit.loaded import Loaded
from flagkit.model import PRINTING_ROLES, Options
from flagkit.model.fields import KeyStyle, Naming, variable_word
from flagkit.sources.argv import CommandLine, read_argv

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from cattrs import Converter


T = TypeVar("T")

_SOURCES: Final = ("flag", "env", "file")


class FlagSet(Generic[T]):
    """The flags, variables and file keys of one attrs class or dataclass.

    Args:
        cls: The class. A mistake in it raises DeclarationError.
        prog: The program's name, as it is typed.
        env_prefix: What variables begin with. By default it is `prog` in upper snake case.
        defaults: An instance whose values replace the class's defaults.
        optional_files: Read when no config file is named. These alone may be missing.
        config_flag: The name of the flag and variable that name config files; None for neither.
        version: Adds `--version`.
        allow_positionals: Accept arguments that are not flags.
        unknown_env: What to do about an unknown variable under the prefix.
        key_style: How keys are written. Every style is read.
        renamed: The new path for each old one.
        removed: The reason for each path that is gone.
        sources: Which of "flag", "env" and "file" are read. Without "flag", argv is ignored.
        providers: Functions that return keys and values, by name. They rank above files and below
            variables, and later ones win.
        env_delimiter: What follows a section's name in a variable.
        cattrs_converter: From `make_converter()`, with hooks for foreign types.
    """

    def __init__(
        self,
        cls: type[T],
        prog: str,
        *,
        env_prefix: str | None = None,
        defaults: T | None = None,
        optional_files: Iterable[str | os.PathLike[str]] = (),
        config_flag: str | None = "config",
        version: str | None = None,
        allow_positionals: bool = False,
        unknown_env: Literal["warn", "error", "ignore"] = "warn",
        key_style: KeyStyle = "snake",
        renamed: Mapping[str, str] | None = None,
        removed: Mapping[str, str] | None = None,
        sources: Iterable[Literal["flag", "env", "file"]] = _SOURCES,
        providers: Mapping[str, Callable[[], Mapping[str, Any]]] | None = None,
        env_delimiter: Literal["_", "__"] = "_",
        cattrs_converter: Converter | None = None,
    ) -> None:
        check_has_fields(cls)
        if defaults is not None and not isinstance(defaults, cls):
            raise DeclarationError(f"{cls.__name__}: defaults must be an instance of this class")
        if isinstance(optional_files, (str, os.PathLike)):
            raise DeclarationError(f"{cls.__name__}: optional_files takes a list of paths")
        check_choice("unknown_env", unknown_env, ("warn", "error", "ignore"))
        check_choice("key_style", key_style, ("snake", "camel", "kebab"))
        check_choice("env_delimiter", env_delimiter, ("_", "__"))
        used = _checked_sources(sources)
        files = [os.fspath(path) for path in optional_files]
        if files and "file" not in used:
            raise DeclarationError(f'{cls.__name__}: optional_files needs "file" among the sources')

        prefix = _prefix_of(prog, env_prefix)
        flag_for_files = variable_for_files = None
        if config_flag and "file" in used:
            words = [config_flag.lstrip("-")]
            if "flag" in used:
                flag_for_files = names.flag_for(words)
            if "env" in used:
                variable_for_files = names.variable_for(prefix, words)
        options = Options(
            prog=prog,
            env_prefix=prefix,
            defaults=NOTHING if defaults is None else defaults,
            config_flag=flag_for_files,
            config_variable=variable_for_files,
            optional_files=files,
            version=version,
            allow_positionals=allow_positionals,
            unknown_env=unknown_env,
            sources=used,
            providers={} if providers is None else _checked_providers(providers),
            renamed=dict(renamed or {}),
            removed=dict(removed or {}),
        )
        naming = Naming(key_style, env_delimiter, reads_files="file" in used)
        self._program = declare_program(cls, options, naming, hooks_in(cattrs_converter))

    def parse(self, argv: Sequence[str] | None = None, env: Mapping[str, str] | None = None) -> T:
        """Load the settings at the program's entrypoint, and return the instance.

        It reads `sys.argv` and `os.environ` unless it is given others. It answers `--help` and the
        other built-in flags, prints warnings, and exits with status 2 on bad input.
        """
        return self.parse_detailed(argv, env).config

    def parse_detailed(
        self,
        argv: Sequence[str] | None = None,
        env: Mapping[str, str] | None = None,
        *,
        parser: ArgumentParser | None = None,
    ) -> Loaded[T]:
        """Do as `parse` does, but return a `Loaded`.

        `parser` is a host's argparse parser. It gets every word that is not one of our flags, and
        its values are in the result's `namespace`.
        """
        program = self._program
        argv = _arguments(sys.argv[1:] if argv is None else argv)
        if "_ARGCOMPLETE" in os.environ and (parser or "flag" in program.options.sources):
            from flagkit.entrypoint.completion import answer_tab

            answer_tab(program, parser)

        context = _new_context(os.environ if env is None else env)
        namespace = None
        if parser is None:
            line = read_argv(program, argv, context)
        else:
            from flagkit.entrypoint.host import read_with_host

            line, namespace = read_with_host(program, parser, argv, context)

        try:
            return self._load_and_answer(line, context, namespace, warns=True)
        except ConfigError as error:
            self._tell(error.warnings, error.problems)
        raise SystemExit(2)

    def _load_and_answer(
        self, line: CommandLine, context: LoadContext, namespace: Namespace | None, warns: bool
    ) -> Loaded[T]:
        """Load the settings. If the line has `--help` or one of its kin, print and exit."""
        program = self._program

        def load() -> Loaded[T]:
            loaded: Loaded[T] = Loaded(program, line, context, namespace)
            if warns and loaded.warnings:
                self._tell(loaded.warnings, [])
            return loaded

        if not any(use.binding.role in PRINTING_ROLES for use in line.uses):
            return load()

        from flagkit.entrypoint.builtin_flags import answer_builtin_flags, print_and_exit

        dump_format = answer_builtin_flags(program, line, context)
        loaded = load()  # This raises if a built-in flag had a bad value.
        if dump_format:
            text, notes = loaded._dump().render(dump_format)
            print_and_exit(program, text, notes)
        return loaded

    def _tell(self, warnings: list[Problem], problems: list[Problem]) -> None:
        from flagkit.entrypoint.problems import print_problems

        print_problems(self._program.options.prog, warnings, problems)

    def load(
        self, argv: Sequence[str] = (), env: Mapping[str, str] = MappingProxyType({})
    ) -> Loaded[T]:
        """Load the settings in a library or a test.

        It sees only the arguments and variables that it is given, never prints or exits, and
        raises ConfigError on bad input.
        """
        context = _new_context(env)
        line = read_argv(self._program, _arguments(argv), context)
        return Loaded(self._program, line, context)

    def add_to(self, parser: ArgumentParser) -> None:
        """Add the flags and commands to a host's parser. Pass what that parses to `resolve`."""
        from flagkit.entrypoint.parsers import add_to_host

        add_to_host(self._program, parser)

    def parser(self) -> ArgumentParser:
        """Return a whole argparse parser, for tools that read one, such as shtab and Sphinx.

        Commands are its subparsers. Pass what it parses to `resolve`.
        """
        from flagkit.entrypoint.detailed_parser import detailed_parser

        return detailed_parser(self._program)

    def resolve(self, namespace: Namespace, env: Mapping[str, str] | None = None) -> Loaded[T]:
        """Load the settings, with the flags that argparse's `parse_args` found.

        It reads `os.environ` unless it is given `env`, and raises ConfigError on bad input.
        """
        from flagkit.entrypoint.records import take_recorded

        context = _new_context(os.environ if env is None else env)
        line = take_recorded(self._program, namespace, context)
        return self._load_and_answer(line, context, namespace, warns=False)

    def docs(self, format: Literal["markdown", "man", "schema", "toml", "yaml", "snapshot"]) -> str:
        """Return a reference, a schema, a sample file or a snapshot, as `flagkit docs` does."""
        from flagkit.render.docs import render

        return render(self._program, format)


def hooks_in(converter: Converter | None) -> Hooked | None:
    """Return the author's hooks. cattrs is slow to import, so only a converter leads to it."""
    if converter is None:
        return None
    from flagkit.declare.converter import hooks_of

    return hooks_of(converter)


def _prefix_of(prog: str, env_prefix: str | None) -> str:
    """Return what variables begin with. That ends in an underscore, unless it is empty."""
    word = variable_word(prog) if env_prefix is None else env_prefix
    word = word.removesuffix("_")
    return f"{word}_" if word else ""


def _new_context(env: Mapping[str, str]) -> LoadContext:
    return LoadContext(Disk(env.get("HOME")), dict(env))


def _arguments(argv: Sequence[str]) -> list[str]:
    if isinstance(argv, str):
        raise TypeError("argv is a list of arguments, not one string")
    return [os.fspath(argument) for argument in argv]


def _checked_sources(sources: Iterable[str]) -> list[str]:
    given = [] if isinstance(sources, str) else list(sources)
    if not given:
        raise DeclarationError('sources takes a list of one or more of "flag", "env" and "file"')
    for source in given:
        check_choice("sources", source, _SOURCES)
    return [source for source in _SOURCES if source in given]


def _checked_providers(providers: Mapping[str, T]) -> dict[str, T]:
    if not isinstance(providers, Mapping):
        raise DeclarationError('providers takes functions by name, as in {"vault": read}')
    for name, read in providers.items():
        # The name stands in help and in docs, so it must not be markup there.
        if not (isinstance(name, str) and re.fullmatch(r"[^\W_]+([ _./-][^\W_]+)*", name)):
            raise DeclarationError(f'{name!r} cannot name a provider; write a word such as "vault"')
        if not callable(read):
            raise DeclarationError(f"the provider {name} is not a function; pass it uncalled")
    return dict(providers)
