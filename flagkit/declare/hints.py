"""Takes an annotation apart: its bare type, its Flag, its constraints and its `| None`."""

from __future__ import annotations

import enum
import functools
import operator
import sys
import types
import typing
from collections.abc import Callable
from typing import Annotated, Any, Final, ForwardRef, Literal, Union

from flagkit.declare.checks import Fault
from flagkit.kinds import Kind
from flagkit.model.attributes import attributes_of
from flagkit.model.flag import NO_OPTIONS, Flag, given_options

UNIONS = (Union, types.UnionType)
ANNOTATED: Any = type(Annotated[int, 0])

Hooked = Callable[[Any], Kind | None]  # Gives the kind of a type that has the author's cattrs hook.


class Hint:
    """An annotation in parts. `constraints` has the names and limits that other packages gave."""

    __slots__ = ("bare", "constraints", "optional", "options")

    def __init__(self, bare: Any) -> None:
        self.bare = bare
        self.options = NO_OPTIONS
        self.optional = False
        self.constraints: tuple[tuple[str, Any], ...] = ()


def unwrap(annotation: Any, owner: type, hooked: Hooked | None) -> Hint:
    """Peel off one wrapper after another. `owner` is the class in whose body it was written."""
    hint = Hint(annotation)
    while type(bare := hint.bare) is not type:
        if type(bare) is ANNOTATED:
            others = _read_metadata(hint, owner)
            hint.bare = bare.__origin__
            if hint.options.skip:  # The type of a skipped field need not exist at run time.
                break
            if hooked and others:
                # A hook may be for the annotation as it is, or for what is left without our parts.
                without_ours = operator.getitem(typing.cast(Any, Annotated), (hint.bare, *others))
                for hooked_type in filter(hooked, (without_ours, bare)):
                    hint.bare = hooked_type
                    return hint
            continue
        if isinstance(bare, enum.EnumMeta):
            break
        origin = typing.get_origin(bare)
        arguments: tuple[Any, ...] = getattr(bare, "__args__", ())
        if bare is None:
            raise Fault("it has no type; annotate it")
        if origin is None and isinstance(bare, (str, ForwardRef)):
            hint.bare = _evaluate(bare, owner)
        elif origin is Final:
            hint.bare = arguments[0]
        elif origin in UNIONS and type(None) in arguments:
            hint.optional = True
            if hooked and hooked(bare):
                break
            hint.bare = functools.reduce(_union, (a for a in arguments if a is not type(None)))
        elif origin is Literal and None in arguments and len(arguments) > 1:
            hint.optional = True
            hint.bare = Literal[tuple(a for a in arguments if a is not None)]
        elif isinstance(origin, type) or (hooked and hooked(bare)):
            break
        elif hasattr(bare, "__supertype__"):  # It is a NewType.
            hint.bare = bare.__supertype__
        elif hasattr(bare, "__value__"):  # It was made by the `type` statement.
            hint.bare = bare.__value__[arguments] if arguments else bare.__value__
        else:
            break
    return hint


def members_of(hint: Hint, owner: type, hooked: Hooked | None) -> list[Hint]:
    """Return the members of a union, or else the hint itself. A member may be a union in turn."""
    if typing.get_origin(hint.bare) not in UNIONS:
        return [hint]
    members = []
    for argument in hint.bare.__args__:
        member = unwrap(argument, owner, hooked)
        hint.optional |= member.optional
        has_own_options = member.options is not NO_OPTIONS or member.constraints
        members += [member] if has_own_options else members_of(member, owner, hooked)
    return members


def is_self_contained(annotation: Any) -> bool:
    """Say whether it is made of classes alone, and so means the same wherever it is written."""
    if type(annotation) in (types.GenericAlias, types.UnionType):
        return all(part is ... or is_self_contained(part) for part in annotation.__args__)
    return isinstance(annotation, type)


def _union(first: Any, second: Any) -> Any:
    return operator.getitem(typing.cast(Any, Union), (first, second))


def _read_metadata(hint: Hint, owner: type) -> list[object]:
    """Take the options and constraints of an `Annotated` into the hint, and return the rest."""
    others: list[object] = []
    for extra in reversed(hint.bare.__metadata__):
        if type(extra) is not Flag and isinstance(extra, ForwardRef):
            extra = _evaluate(extra, owner)
        if isinstance(extra, Flag) and hint.options is NO_OPTIONS:
            hint.options = extra
        elif isinstance(extra, Flag):  # A field's own Flag adds to the one in its type's alias.
            hint.options = Flag(**given_options(extra) | given_options(hint.options))
        elif extra is Flag:
            raise Fault("Flag is not called; write Flag(...)")
        else:
            from flagkit.declare.foreign import foreign_constraints, is_constraint

            if is_constraint(extra):
                hint.constraints += tuple(foreign_constraints(extra))
            else:
                others.insert(0, extra)
    return others


def deferred_annotations(owner: type) -> dict[str, Any]:
    """Return the annotations that must be evaluated again, since Python 3.14 defers them.

    attrs evaluates them when it makes the class. Names that are defined further down are missing
    then, even inside a `Flag(...)`.
    """
    annotate = vars(owner).get("__annotate_func__")
    if sys.version_info < (3, 14) or annotate is None:
        return {}
    import annotationlib  # type: ignore[import-not-found,unused-ignore]

    found = annotationlib.get_annotations(owner, format=annotationlib.Format.FORWARDREF)
    # In `date: date = ...`, Python takes the second `date` for the field. The text says otherwise.
    shadows = {a.name for a in attributes_of(owner)}.intersection(annotate.__code__.co_names)
    if shadows:
        try:
            texts = annotationlib.get_annotations(owner, format=annotationlib.Format.STRING)
        except TypeError:  # Python cannot turn an f-string back into text.
            return dict(found)
        found |= {n: text for n, text in texts.items() if shadows & set(_compiled(text).co_names)}
    return dict(found)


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
        return value
