"""The public face of a program's settings."""

from __future__ import annotations

import os
import sys
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

import attrs

from flagkit.base.disk import Disk
from flagkit.base.location import LoadContext
from flagkit.base.problems import ConfigError, DeclarationError, Problem, first_lines
from flagkit.base.text import listing
from flagkit.declare import names
from flagkit.declare.classes import Inspector
from flagkit.loaded import Inputs, Loaded
from flagkit.model.fields import REQUESTS, Binding, KeyStyle, Program
from flagkit.sources.argv import read_argv

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from cattrs import Converter

T = TypeVar("T")


class FlagSet(Generic[T]):
    """The flags, variables and file keys of one attrs class.

    Args:
        cls: The attrs class. A mistake in it raises DeclarationError.
        prog: The program's name, as it is typed.
        env_prefix: By default, `prog` in upper snake case; "" for none.
        defaults: An instance whose values replace the class's defaults.
        optional_files: Read when no config file is named. These alone may be missing.
        config_flag: The name of the flag and variable that name config files; None for neither.
        version: Adds `--version`.
        allow_positionals: Accept arguments that are not flags.
        unknown_env: What to do about an unknown variable under the prefix.
        key_style: How keys are written. Every style is read.
        renamed: The new path for each old one.
        removed: The reason for each path that is gone.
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
        cattrs_converter: Converter | None = None,
    ) -> None:
        if not (isinstance(cls, type) and attrs.has(cls)):
            name = getattr(cls, "__name__", type(cls).__name__)
            raise DeclarationError(f"{name}: not an attrs class; pass one made with @attrs.frozen")
        if defaults is not None and not isinstance(defaults, cls):
            raise DeclarationError(f"{cls.__name__}: defaults must be an instance of this class")
        if isinstance(optional_files, (str, os.PathLike)):
            raise DeclarationError(f"{cls.__name__}: optional_files takes a list of paths")
        _check_choice("unknown_env", unknown_env, ("warn", "error", "ignore"))
        _check_choice("key_style", key_style, ("snake", "camel", "kebab"))

        prefix = (names.variable_word(prog) if env_prefix is None else env_prefix).removesuffix("_")
        prefix += "_" if prefix else ""
        base = attrs.NOTHING if defaults is None else defaults
        hooked = None
        if cattrs_converter is not None:
            from flagkit.declare.converter import hooks_of

            hooked = hooks_of(cattrs_converter)
        root = Inspector(key_style, hooked).program(cls, prefix, base)
        model = self._model = Program(prog, prefix, root, base)
        if config_flag:
            model.config_flag = names.flag_for([config_flag.lstrip("-")])
            model.config_variable = names.variable_for(prefix, [config_flag.lstrip("-")])
        model.optional_files = [os.fspath(path) for path in optional_files]
        model.version = version
        model.allow_positionals = allow_positionals
        model.unknown_env = unknown_env
        names.index_program(model)
        if renamed or removed:
            from flagkit.declare.migration import add_old_names

            add_old_names(model, renamed or {}, removed or {})
        self._hosts: weakref.WeakKeyDictionary[ArgumentParser, set[Binding]] = (
            weakref.WeakKeyDictionary()
        )

    def parse(self, argv: Sequence[str] | None = None, env: Mapping[str, str] | None = None) -> T:
        """The entrypoint. Serves `--help` and its kin, prints warnings, exits 2 on bad input."""
        return self.parse_detailed(argv, env).config

    def parse_detailed(
        self,
        argv: Sequence[str] | None = None,
        env: Mapping[str, str] | None = None,
        *,
        parser: ArgumentParser | None = None,
    ) -> Loaded[T]:
        """As `parse`, but returns everything. With `parser`, the host's flags are parsed too."""
        model = self._model
        argv = _arguments(sys.argv[1:] if argv is None else argv)
        env = os.environ if env is None else env
        if "_ARGCOMPLETE" in os.environ:
            self._complete(parser)
        run = _start(env)
        if parser is None:
            uses, positionals = read_argv(model, argv, run)
            namespace = None
        else:
            from flagkit.entrypoint.host import parse_with_host

            self._add(parser, lambda name: name.role != "help")
            uses, positionals, namespace = parse_with_host(model, parser, argv, run)
        dump_format = None
        if any(name.role in REQUESTS for name, _, _ in uses):
            from flagkit.entrypoint.builtin_flags import serve_requests

            uses, dump_format = serve_requests(model, uses, run)
        try:
            loaded: Loaded[T] = Inputs(model, uses, env, positionals, namespace).load(run)
            self._warn(loaded.warnings)
            if dump_format:
                from flagkit.entrypoint.builtin_flags import print_and_exit

                print_and_exit(loaded.dump(dump_format))
            return loaded
        except ConfigError as error:
            self._warn(error.warnings)
            print(f"{model.prog}: {error}", file=sys.stderr)
        raise SystemExit(2)

    def _warn(self, warnings: list[Problem]) -> None:
        for line in first_lines(warnings):
            print(f"{self._model.prog}: warning: {line}", file=sys.stderr)

    def load(
        self, argv: Sequence[str] = (), env: Mapping[str, str] = MappingProxyType({})
    ) -> Loaded[T]:
        """For libraries and tests. Sees only what it is given, and raises ConfigError."""
        run = _start(env)
        uses, positionals = read_argv(self._model, _arguments(argv), run)
        return Inputs(self._model, uses, env, positionals).load(run)

    def add_to(self, parser: ArgumentParser) -> None:
        """Add the settings' flags to a parser or subparser. Pass its result to `resolve`."""
        self._add(parser, lambda name: bool(name.field) or name.role in ("config", "removed"))

    def resolve(self, namespace: Namespace, env: Mapping[str, str] | None = None) -> Loaded[T]:
        """Load, with the flags that the host's `parse_args` found. Raises ConfigError."""
        from flagkit.entrypoint.host import recorded

        env = os.environ if env is None else env
        uses = recorded(self._model, namespace)
        return Inputs(self._model, uses, env, (), namespace).load(_start(env))

    def docs(self, format: Literal["markdown", "man", "schema", "toml", "yaml"]) -> str:
        """A reference, a JSON Schema or a sample file. The same bytes on any machine."""
        from flagkit.render.docs import render

        return render(self._model, format)

    def _add(self, parser: ArgumentParser, wanted: Callable[[Binding], bool]) -> None:
        from flagkit.entrypoint.builtin_flags import OnDemand
        from flagkit.entrypoint.host import add_flags

        added = self._hosts.setdefault(parser, set())
        new = {name for name in self._model.flags.values() if wanted(name)} - added
        lazy = OnDemand(self._model)
        add_flags(self._model, parser, new, lazy.describe, lazy.complete)
        added |= new

    def _complete(self, host: ArgumentParser | None) -> None:
        import argparse

        import argcomplete

        parser = host or argparse.ArgumentParser(self._model.prog, add_help=False)
        self._add(parser, lambda name: name.role != "help" or host is None)
        argcomplete.CompletionFinder()(parser)


def _start(env: Mapping[str, str]) -> LoadContext:
    return LoadContext(Disk(env.get("HOME")))


def _arguments(argv: Sequence[str]) -> list[str]:
    if isinstance(argv, str):
        raise TypeError("argv is a list of arguments, not one string")
    return [os.fspath(argument) for argument in argv]


def _check_choice(argument: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise DeclarationError(f"{argument}={value!r} is not a choice; write {listing(choices)}")
