"""Takes an annotation apart: its bare type, its Flag, its constraints and its `| None`."""

from __future__ import annotations

import functools
import sys
import types
import typing
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Final, ForwardRef, Literal, TypeAlias, Union

from flagkit.declare.checks import Fault
from flagkit.kinds import Kind
from flagkit.model.attributes import Attribute, attributes_of, is_dataclass
from flagkit.model.flag import NO_OPTIONS, Flag, given_options, option_outside

if sys.version_info >= (3, 14):
    import annotationlib

UNIONS = (Union, types.UnionType)
_ANNOTATED_TYPE: Any = type(Annotated[int, 0])
# Type checkers refuse a subscript that is made at run time, unless it is on a value of type Any.
_ANNOTATED: Any = Annotated
_UNION: Any = Union

CONSTRAINT_OPTIONS = ("min", "max", "min_length", "max_length", "pattern")
_ITEM_OPTIONS = {"help", "allow_empty", "unit", "exists", "list_key", "atomic", *CONSTRAINT_OPTIONS}

# Gives the kind of a type that has the author's cattrs hook.
Hooked: TypeAlias = "Callable[[Any], Kind | None]"


class Hint:
    """An annotation in parts. `constraints` has the names and limits that other packages gave."""

    rules: tuple[dict[str, Any], ...] = ()  # Those of each `Rule`, in the order of writing.

    def __init__(self, bare: Any) -> None:
        self.bare = bare
        self.options = NO_OPTIONS
        self.optional = False
        self.constraints: tuple[tuple[str, Any], ...] = ()


def split_flag(annotation: Any) -> tuple[Any, Flag]:
    """Return the two parts of `Annotated[type, Flag(...)]`. Any other annotation stays whole."""
    if type(annotation) is _ANNOTATED_TYPE:
        extras = annotation.__metadata__
        if len(extras) == 1 and type(extras[0]) is Flag:
            return annotation.__origin__, extras[0]
    return annotation, NO_OPTIONS


def short_name(cls: type) -> str:
    """Return a class's package and its name, such as `pathlib.Path`."""
    return f"{cls.__module__.partition('.')[0]}.{cls.__name__}"


def is_made_of_classes(annotation: Any) -> bool:
    """Say whether it means the same wherever it is written. A name in quotes does not."""
    if type(annotation) in (types.GenericAlias, types.UnionType):
        return all(part is ... or is_made_of_classes(part) for part in annotation.__args__)
    return isinstance(annotation, type)


def unwrap(annotation: Any, owner: type, hooked: Hooked | None) -> Hint:
    """Peel off one wrapper after another. `owner` is the class in whose body it was written."""
    hint = Hint(annotation)
    # In Python 3.10, an alias such as `list[int]` passes for a class.
    while not isinstance(hint.bare, type) or isinstance(hint.bare, types.GenericAlias):
        if type(hint.bare) is _ANNOTATED_TYPE:
            go_on = _peel_annotated(hint, owner, hooked)
        else:
            go_on = _peel_other(hint, owner, hooked)
        if not go_on:
            break
    return hint


def _peel_annotated(hint: Hint, owner: type, hooked: Hooked | None) -> bool:
    """Take an `Annotated` off the hint's type, and say whether to look further inside."""
    annotated = hint.bare
    others = _read_metadata(hint, owner)
    hint.bare = annotated.__origin__
    if hint.options.skip:  # The type of a skipped field need not exist at run time.
        return False
    if hooked and others:
        # A hook may be for what is left without our parts, or for the annotation as it is.
        for candidate in (_ANNOTATED[(hint.bare, *others)], annotated):
            if hooked(candidate):
                hint.bare = candidate
                return False
    return True


def _peel_other(hint: Hint, owner: type, hooked: Hooked | None) -> bool:
    """Take any other wrapper off the hint's type, and say whether to look further inside."""
    bare = hint.bare
    if bare is None:
        raise Fault("it has no type; annotate it")
    origin = typing.get_origin(bare)
    arguments: tuple[Any, ...] = getattr(bare, "__args__", ())
    if origin is None and isinstance(bare, (str, ForwardRef)):
        hint.bare = _evaluate(bare, owner)
    elif origin is Final:
        hint.bare = arguments[0]
    elif origin in UNIONS and types.NoneType in arguments:
        hint.optional = True
        if hooked and hooked(bare):
            return False
        members = tuple(member for member in arguments if member is not types.NoneType)
        hint.bare = members[0] if len(members) == 1 else _UNION[members]
    elif origin is Literal and None in arguments and len(arguments) > 1:
        hint.optional = True
        hint.bare = Literal[tuple(value for value in arguments if value is not None)]
    elif isinstance(origin, type) or (hooked and hooked(bare)):
        return False
    elif hasattr(bare, "__supertype__"):  # It is a NewType.
        hint.bare = bare.__supertype__
    elif hasattr(bare, "__value__"):  # It was made by the `type` statement.
        hint.bare = bare.__value__[arguments] if arguments else bare.__value__
    else:
        return False
    return True


def members_of(hint: Hint, owner: type, hooked: Hooked | None) -> list[Hint]:
    """Return the members of a union, or else the hint itself. A member may be a union in turn."""
    if typing.get_origin(hint.bare) not in UNIONS:
        return [hint]
    members = []
    for argument in hint.bare.__args__:
        member = unwrap(argument, owner, hooked)
        if member.rules:
            raise Fault("a Rule does not apply to a member of a union; put it on the whole union")
        if member.optional:
            hint.optional = True
        if member.options is not NO_OPTIONS or member.constraints:
            members.append(member)  # It stays whole, so that its options apply to all of it.
        else:
            members += members_of(member, owner, hooked)
    return members


def check_item_options(hint: Hint) -> None:
    """An item of a list or map, or a member of a union, takes only some of the options."""
    option = option_outside(hint.options, _ITEM_OPTIONS)
    if option:
        raise Fault(f"{option} does not apply to a part; put that Flag on the whole field")


def _read_metadata(hint: Hint, owner: type) -> list[object]:
    """Take the options and constraints of an `Annotated` into the hint, and return the rest."""
    others: list[object] = []
    for extra in reversed(hint.bare.__metadata__):
        if isinstance(extra, ForwardRef):
            extra = _evaluate(extra, owner)
        if isinstance(extra, Flag) and hint.options is NO_OPTIONS:
            hint.options = extra
        elif isinstance(extra, Flag):  # A field's own Flag adds to the one in its type's alias.
            hint.options = Flag(**given_options(extra) | given_options(hint.options))
        elif extra is Flag:
            raise Fault("Flag is not called; write Flag(...)")
        else:
            from flagkit.declare.metadata import rules_and_constraints

            found = rules_and_constraints(extra)
            if found is None:
                others.insert(0, extra)
            else:
                rules, constraints = found
                hint.rules = (*rules, *hint.rules)
                hint.constraints += tuple(constraints)
    return others


def deferred_annotations(attributes: Sequence[Attribute]) -> dict[str, Any]:
    """Return the annotations that must be evaluated again, by the attribute's name.

    Python 3.14 defers annotations, but attrs evaluates them when it makes the class. Names that
    are defined further down are missing then, even inside a `Flag(...)`.
    """
    found: dict[str, Any] = {}
    if sys.version_info >= (3, 14):
        owners = {attribute.owner for attribute in attributes}
        by_owner = {owner: _deferred_in(owner) for owner in owners}
        for attribute in attributes:
            found[attribute.name] = by_owner[attribute.owner].get(attribute.name, attribute.hint)
    return found


if sys.version_info >= (3, 14):

    def _deferred_in(owner: type) -> dict[str, Any]:
        annotate = vars(owner).get("__annotate_func__")
        if annotate is None:
            return {}
        found = dict(annotationlib.get_annotations(owner, format=annotationlib.Format.FORWARDREF))

        # In `date: date = ...`, Python takes the second `date` for the field, and not the type.
        # Such an annotation is kept as text, which `_evaluate` reads correctly.
        field_names = {attribute.name for attribute in attributes_of(owner)}
        if field_names.isdisjoint(annotate.__code__.co_names):
            return found
        try:
            texts = annotationlib.get_annotations(owner, format=annotationlib.Format.STRING)
        except TypeError:  # Python cannot turn an f-string back into text.
            return found
        for name, text in texts.items():
            if not field_names.isdisjoint(_compiled(text).co_names):
                found[name] = text
        return found


def _evaluate(reference: str | ForwardRef, owner: type) -> Any:
    """Evaluate one annotation alone, so that a skipped field's type need not exist at run time."""
    text = reference if isinstance(reference, str) else reference.__forward_arg__
    module = getattr(sys.modules.get(owner.__module__), "__dict__", {})
    try:
        return eval(_compiled(text), module, _ClassScope(owner))
    except Exception as error:
        if "skip=True" in text.replace(" ", ""):
            return Annotated[object, Flag(skip=True)]
        raise Fault(
            f"the annotation cannot be resolved ({error}); "
            "define or import its names at the top level of the module"
        ) from None


@functools.lru_cache(maxsize=256)
def _compiled(text: str) -> types.CodeType:
    return compile(text, "<annotation>", "eval")


class _ClassScope(dict[str, Any]):
    """The class and what is defined in it, but not its fields. In `date: date`, it is the type."""

    def __init__(self, owner: type) -> None:
        self.owner = owner

    def __missing__(self, name: str) -> Any:
        if name == self.owner.__name__:
            return self.owner
        value = vars(self.owner)[name]
        if isinstance(value, (types.MemberDescriptorType, types.FunctionType, property)):
            raise KeyError(name)
        # A dataclass without slots keeps each field's default in the class.
        if is_dataclass(self.owner) and any(a.name == name for a in attributes_of(self.owner)):
            raise KeyError(name)
        return value
