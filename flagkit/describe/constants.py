"""Says whether the author's code gives the same value on every machine.

Help and docs show a factory's or a converter's result only if it does. Code counts as constant
only if everything that it names is on a short list. Anything else is "computed at start".
"""

from __future__ import annotations

import builtins
import enum
import types
from collections.abc import Collection, Iterator

from flagkit.kinds.table import inherits_ours, is_in_table

_CONTAINERS = (list, tuple, set, frozenset, dict, range, types.MappingProxyType)
_FUNCTIONS = (sorted, len)
_ATTRIBUTES = {"parse", *(name for name in dir(str) if not name.startswith("_"))}


def is_constant(code: object, classes: Collection[type]) -> bool:
    """`classes` are the program's own attrs classes, whose fields are judged one by one."""
    if isinstance(code, types.FunctionType):
        return all(_is_listed(thing, classes) for thing in _named_by(code))
    return _is_listed(code, classes)


def _is_listed(thing: object, classes: Collection[type]) -> bool:
    if isinstance(thing, type):
        is_value = is_in_table(thing) or issubclass(thing, enum.Enum)
        return (
            is_value
            or thing in _CONTAINERS
            or thing in classes
            or inherits_ours(thing, "FeatureGates")
        )
    if isinstance(thing, types.MethodType):  # Such as `Quantity.parse`.
        return thing.__name__ == "parse" and _is_listed(thing.__self__, ())
    is_text_method = getattr(thing, "__objclass__", None) is str  # Such as `str.lower`.
    return is_text_method or any(thing is function for function in _FUNCTIONS)


def _named_by(function: types.FunctionType) -> Iterator[object]:
    """Yield what each name in a function stands for. A name that cannot be judged yields None."""
    yield from (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    scope = vars(builtins) | function.__globals__
    names = set(_names_in(function.__code__))
    found = [scope[name] for name in names & scope.keys()]
    try:
        found += [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:  # The variable has no value yet.
        yield None
    yield from found

    # The other names are attributes, as in `Quantity.parse`, `Mode.OFF` or `text.lower`.
    enums = (thing for thing in found if isinstance(thing, enum.EnumMeta))
    members = {name for cls in enums for name in cls.__members__}
    if names - scope.keys() - members - _ATTRIBUTES:
        yield None


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):  # It is an inner function or a comprehension.
            yield from _names_in(constant)
