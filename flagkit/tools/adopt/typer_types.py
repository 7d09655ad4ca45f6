"""Gives flagkit's type for an option of typer's.

typer converts a value again after click has, and its newest releases have none of click's types. So
the type comes from the annotation of the command's function, which is the same in all of them.
"""

from __future__ import annotations

import datetime
import enum
import inspect
import os
import pathlib
import sys
import types
import typing
import uuid
from typing import Any, Literal, Union

from flagkit.tools.adopt.carried import Carried, as_text
from flagkit.tools.adopt.click_types import carry_bounds, carry_formats, carry_path, tuple_of

_PLAIN = (str, int, float, bool, uuid.UUID)


def carry_option(option: Any, command: Any, has_variables: bool) -> Carried:
    """Return the type of the whole setting, for an option that takes a value or counts."""
    function = inspect.unwrap(command.callback)
    parameter = sys.modules["typer.utils"].get_params_from_function(function)[option.name]
    declared = parameter.default
    if not isinstance(declared, sys.modules["typer.models"].OptionInfo):  # It is a plain default.
        declared = sys.modules["typer"].Option()
    annotation = _without_none(parameter.annotation)
    if annotation is parameter.empty:
        annotation = type(option.default) if type(option.default) in _PLAIN else str

    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is tuple and ... not in arguments:
        return tuple_of([_carry(argument, declared) for argument in arguments])
    if not option.multiple:
        return _carry(annotation, declared)
    item = _carry(arguments[0] if arguments else str, declared)
    if origin is not list or option.nargs > 1:
        item.lose("changed", "it is now a list, with one item for each flag")
    hint = types.GenericAlias(list, (item.annotated(),))
    carried = Carried(hint, lambda values: list(map(item.convert, values)), {"split": False})
    if has_variables:
        carried.options["separator"] = os.pathsep if item.hint is pathlib.Path else " "
    return carried.including(item)


def _without_none(annotation: Any) -> Any:
    if typing.get_origin(annotation) not in (Union, types.UnionType):
        return annotation
    members = [member for member in annotation.__args__ if member is not types.NoneType]
    return members[0] if len(members) == 1 else annotation


def _carry(annotation: Any, declared: Any) -> Carried:
    """`declared` has the arguments of `typer.Option`."""
    if getattr(declared, "parser", None) or getattr(declared, "click_type", None):
        return as_text("the program's own parser read it")
    if annotation in (int, float):
        return carry_bounds(Carried(annotation, annotation), declared)
    if annotation is pathlib.Path:
        return carry_path(declared, pathlib.Path)
    if annotation is str and (declared.path_type or declared.resolve_path or declared.allow_dash):
        return carry_path(declared, declared.path_type)
    if annotation in _PLAIN:
        return Carried(annotation)
    if annotation is datetime.datetime:
        return carry_formats(declared.formats or [])
    if typing.get_origin(annotation) is Literal:
        return Carried(annotation)
    if isinstance(annotation, type) and issubclass(annotation, enum.Enum):
        carried = Carried(annotation, annotation)
        if not all(isinstance(member.value, str) for member in annotation):
            carried.lose("breaking", "a member is now given by its name, and not by its value")
        return carried
    return as_text(f"flagkit has no type for {getattr(annotation, '__name__', 'its annotation')}")
