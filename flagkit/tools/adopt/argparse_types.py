"""Finds the type and the default that give the values of one argparse action.

The program's own functions are never called here. One of them could open a file for writing.
"""

from __future__ import annotations

import argparse
import enum
import ipaddress
import uuid
from collections.abc import Callable, Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import attrs

from flagkit.describe.info import Remarks
from flagkit.tools.adopt.building import REQUIRED, add_difference, is_supported

_LITERAL: Any = Literal

# flagkit reads text as each of these classes does.
_SAME_READING = (
    *(str, int, float, Path, Decimal, uuid.UUID),
    *(ipaddress.IPv4Address, ipaddress.IPv6Address, ipaddress.IPv4Network, ipaddress.IPv6Network),
)
# A plain `bool` is a switch. This one takes a value, as in `--cache true`.
_BOOL_WITH_VALUE = _LITERAL[True, False]


@attrs.define
class Shape:
    """What `building.setting` needs to know of a setting's values.

    Attributes:
        cls: The class of the values, or of the items of a list.
        choices: The only values of that class that are accepted, if there are such.
        convert: What argparse does with text, if flagkit does the same.
        other_cls: The class of the default, if that is not `cls` and the type must allow it too.
        unfit_default: Why the default cannot be written, if it cannot.
    """

    cls: Any
    choices: list[Any] = attrs.Factory(list)
    convert: Callable[[str], Any] | None = None
    other_cls: Any = None
    is_list: bool = False
    is_switch: bool = False
    options: dict[str, Any] = attrs.Factory(dict)
    default: Any = None
    unfit_default: str = ""
    remarks: Remarks = attrs.Factory(lambda: Remarks())

    def hint(self) -> Any:
        if self.choices:
            hint = _LITERAL[tuple(self.choices)]
        elif self.cls is bool and not self.is_switch:
            hint = _BOOL_WITH_VALUE
        else:
            hint = self.cls
        if self.other_cls:
            hint = hint | self.other_cls
        return list[hint] if self.is_list else hint  # type: ignore[valid-type]


def shape_of_text(action: argparse.Action, function: Any, sample: Any) -> Shape:
    """Return the shape of what an action makes of one argument.

    `function` is the action's `type`. `sample` is a value that the setting may have, such as its
    default. It gives the type where the function does not.
    """
    ignores_case = function in (str.lower, str.upper) and action.choices is not None
    if function in _SAME_READING:
        shape = Shape(function, convert=function)
    elif ignores_case:  # flagkit reads a choice in any letter case.
        shape = Shape(str, convert=function)
    else:
        shape = _shape_of_own_function(function, sample)
    if action.choices is not None:
        _add_choices(shape, action.choices)
    if ignores_case:  # A choice in the other letter case could never be given.
        shape.choices = [choice for choice in shape.choices if function(choice) == choice]
    return shape


def _shape_of_own_function(function: Any, sample: Any) -> Shape:
    if function is bool:
        shape = Shape(bool)
        text = "type=bool took all text but the empty one for true; now false is false"
        add_difference(shape.remarks, "changed", text)
    elif isinstance(function, argparse.FileType):
        shape = Shape(Path, convert=Path)
        text = "it was an open file, or a standard stream for -; now it is a path to open"
        add_difference(shape.remarks, "changed", text, "type")
    elif isinstance(function, enum.EnumMeta) and is_supported(function):
        shape = Shape(function, convert=function)
        text = f"its values were members of {function.__name__}; give it that type"
        add_difference(shape.remarks, "changed", text, "type")
    else:
        shape = Shape(class_like(sample))
        name = getattr(function, "__name__", type(function).__name__)
        text = (
            f"its text went through type={name}; give it a type or a converter that does the same"
        )
        add_difference(shape.remarks, "changed", text, "type")
    return shape


def class_like(value: Any) -> Any:
    """Return the simple class that holds a value, or else `str`."""
    if isinstance(value, Path):
        return Path
    return type(value) if type(value) in (bool, int, float) else str


def _add_choices(shape: Shape, choices: Any) -> None:
    if isinstance(shape.cls, enum.EnumMeta) and set(shape.cls) == set(choices):
        return
    if isinstance(choices, range) and shape.cls is int and choices and abs(choices.step) == 1:
        ends = (choices[0], choices[-1])
        shape.options.update(min=min(ends), max=max(ends))
        return
    if isinstance(choices, Iterable) and shape.cls in (str, int):
        # A choice may be of a subclass, such as a StrEnum. What argparse stored is the plain value.
        plain = str.__str__ if shape.cls is str else int
        values = [plain(choice) for choice in choices if isinstance(choice, shape.cls)]
        shape.choices = list(dict.fromkeys(values))
    if not shape.choices:
        add_difference(shape.remarks, "changed", "its choices are no longer checked", "type")


def make_list(shape: Shape) -> None:
    """Let each flag add one item."""
    shape.is_list = True
    if shape.options:  # The bounds were those of an item.
        shape.options.clear()
        add_difference(shape.remarks, "changed", "its choices are no longer checked", "type")
    # A number has no comma, and a choice that is one word has none either.
    is_one_word = shape.choices and all(
        str(c).replace("-", "_").isidentifier() for c in shape.choices
    )
    if shape.cls not in (int, float, bool) and not is_one_word:
        shape.options["split"] = False


def fit_default(shape: Shape, default: Any) -> None:
    """Give the shape its default. argparse allows any value there, whatever the type is."""
    if default is None or default is REQUIRED:
        shape.default = default
    elif shape.is_list:
        _fit_list_default(shape, default)
    elif isinstance(default, str) and shape.convert and shape.convert is not str:
        _fit_text_default(shape, shape.convert, default)
    else:
        _fit_single_default(shape, default)

    if shape.default is None and any(not str(choice).strip() for choice in shape.choices):
        add_difference(shape.remarks, "changed", "the empty choice now gives None")
    defaults = shape.default if isinstance(shape.default, list) else [shape.default]
    if any(isinstance(value, Path) and str(value).startswith("~") for value in defaults):
        add_difference(shape.remarks, "changed", "the ~ in its default is now expanded")


def _fit_list_default(shape: Shape, default: Any) -> None:
    if isinstance(default, str) and shape.cls is str and not shape.choices:
        shape.default = [default]
        add_difference(shape.remarks, "changed", "its default was text, and is now a list of it")
    elif not isinstance(default, (list, tuple)):
        shape.unfit_default = f"it is {_a_class(default)}, and not a list"
    elif not all(_holds(shape, item) for item in default):
        shape.unfit_default = "its items are not of the type that the flag gives"
    else:
        shape.default = list(default)
        if shape.choices:
            shape.choices = list(dict.fromkeys([*shape.choices, *default]))
        if isinstance(default, tuple):
            add_difference(shape.remarks, "changed", "its default was a tuple, and is now a list")


def _fit_text_default(shape: Shape, convert: Callable[[str], Any], text: str) -> None:
    try:
        value = convert(text)
    except (ValueError, ArithmeticError):
        shape.default = REQUIRED  # argparse refused its own default, unless the flag was given.
        return
    _fit_single_default(shape, value)


def _fit_single_default(shape: Shape, default: Any) -> None:
    is_unlimited = not (shape.choices or shape.options)
    if _holds(shape, default):
        shape.default = default
        _allow_default(shape)
    elif shape.cls is float and type(default) is int:
        shape.default = default  # A `float` may have a whole number as its default.
    elif shape.cls is int and type(default) in (float, bool) and is_unlimited:
        shape.default, shape.other_cls = default, type(default)
    elif shape.cls is str and class_like(default) in (int, float, Path) and is_unlimited:
        shape.default, shape.cls = default, class_like(default)
        text = f"a given value stayed text, unlike its default; now both are {_a_class(default)}"
        add_difference(shape.remarks, "changed", text)
    elif shape.convert is None and shape.cls is str and is_unlimited and _is_texts(default):
        # The program's own function made a list or a map of the text, and flagkit can do so too.
        shape.default = default
        shape.cls = list[str] if isinstance(default, list) else dict[str, str]
    else:
        shape.unfit_default = f"it is {_a_class(default)}, unlike the values that the flag gives"


def _allow_default(shape: Shape) -> None:
    """argparse does not check a default against the choices, and flagkit does."""
    default = shape.default
    if shape.choices and default not in shape.choices:
        shape.choices.append(default)
    if "min" in shape.options and not shape.options["min"] <= default <= shape.options["max"]:
        shape.options.clear()
        text = "its range is no longer checked, since its default is outside it"
        add_difference(shape.remarks, "changed", text)


def _holds(shape: Shape, value: Any) -> bool:
    return isinstance(value, Path) if shape.cls is Path else type(value) is shape.cls


def _is_texts(value: Any) -> bool:
    """Say whether a value is a list of text, or a map from text to text."""
    if type(value) is dict:
        return _is_texts([*value, *value.values()])
    return type(value) is list and all(type(item) is str for item in value)


def _a_class(value: Any) -> str:
    name = "Path" if isinstance(value, Path) else type(value).__name__
    return f"an {name}" if name[0].lower() in "aeiou" else f"a {name}"
