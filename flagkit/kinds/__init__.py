"""How each declared type is read.

`Kind` is what they all offer. `scalars.py` has single values, and `containers.py` has lists.
A start only reads, so writing is in `load/write/`, and describing is in `describe/types.py`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import GenericAlias, MappingProxyType
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypeVar

from attrs import NOTHING

from flagkit.base import is_secret_name
from flagkit.base.location import FAILED, Failed, LoadContext, Location
from flagkit.formats import BARE, Node

if TYPE_CHECKING:
    import typing_extensions

    from flagkit.kinds.constraints import Aspect

    # With the default, a plain `Kind` is a kind of any value. `typing` has it from Python 3.13.
    Value = typing_extensions.TypeVar("Value", default=Any)
    SomeKind = TypeVar("SomeKind", bound="Kind")
else:
    Value = TypeVar("Value")

# The shape of a kind's values. Writing and describing have one function for each form.
Form: TypeAlias = """Literal[
    "single", "list", "tuple", "map", "object", "gates", "any", "union", "tagged"
]"""
# Replaces the `~` at the start of a path.
Expand: TypeAlias = "Callable[[str], str]"

# What a bare flag gives to a count. It is this very node, so no text can be mistaken for it.
ONE_MORE = Node("one more")


class Kind(Generic[Value]):
    """A declared type. Flags, variables and files are all read through the same kind.

    A subclass sets `form` and `name`, and has at least `convert`.
    """

    form: Form
    name = ""  # What help and messages call it.
    identity = ""  # For a single value, which type it is. See `identity_of`.
    cls: Any = None  # The class of its values, if it has one.
    optional = False  # It is declared as `X | None`.
    secret = False  # It is a Secret, or a list or map of them.
    is_text = False  # It is text, or a list or map of text. A name may then make it private.
    is_shown = False  # The author has said that no part of it is private.
    is_switch = False  # It is a bool, so its flag needs no value.
    is_path = False  # It is a path.
    must_exist = False  # It is, or it holds, a path that must exist.
    reads_disk = False  # To read a value of this type opens a file.
    can_be_empty = False  # Empty text is a value of this type.
    flat = True  # It has no parts, so it can be an item in CSV.
    label = ""  # For an object, the name that its fields have in the program's description.
    is_map = False  # It is a map. Its parts are the key and the item.
    is_table = False  # It is a map or an object, which a patch can change in part.
    always_merges = False  # It behaves as if it were declared with merge=True.
    format: Callable[[Any], Any] = str  # Gives a single value as text, a number or a bool.
    aspects: tuple[Aspect, ...] = ()  # What constraints may look at.
    constraints: Mapping[str, Any] = MappingProxyType({})  # Each one's limit, by its name.
    first_fault: Callable[..., str | None]  # It checks the constraints, and is set with them.
    atomic = False  # Server-side apply replaces this object or map as a whole.
    rules: tuple[dict[str, Any], ...] = ()  # The author's CEL rules, as a CRD spells them.
    list_key: tuple[str, ...] = ()  # The fields that tell the objects of this list apart.

    # These say how a value with parts is read from text.
    shape: type = dict  # In a file it is a list, or a dict.
    has_short_form = False  # It can be written without JSON.
    splits = True  # One flag may give several of its items.
    separator = ""  # What the author has put between its items, in place of CSV and JSON.
    own_split: Callable[[str], dict[str, str]] | None = None  # Reads a short form that is not CSV.

    # These say how it behaves as an item in CSV.
    keeps_spaces = False  # Space at its end is part of it.
    has_brackets = False  # A comma inside brackets is part of it.
    has_commas = False  # Any comma may be part of it.

    def __class_getitem__(cls, value: object) -> GenericAlias:
        """Only type checkers look at the subscript, so it is kept as `list[int]` keeps its own."""
        return GenericAlias(cls, value)

    def but(self: SomeKind, **changes: Any) -> SomeKind:
        """Return a copy in which these attributes are changed."""
        changed = object.__new__(type(self))
        vars(changed).update(vars(self), **changes)
        return changed

    @property
    def reads_csv(self) -> bool:
        """As text, it is CSV or JSON."""
        return not self.flat and self.splits and not self.separator

    def shown(self) -> Kind[Value]:
        """Return this kind for a setting that is declared with `private=False`."""
        return self.but(is_shown=True)

    def hides_entry(self, name: object) -> bool:
        """Say whether a value of this kind is private, as a setting or an entry of this name."""
        return self.is_text and not self.is_shown and is_secret_name(str(name))

    def parts(self) -> Iterable[Kind]:
        """Return the kinds directly inside this one."""
        return ()

    def shown_parts(self, node: Node) -> Iterable[tuple[Kind, Node]] | None:
        """Return each part of a list or table that is not private, with the kind that reads it.

        The answer is None if this kind does not read the node part by part.
        """
        if not isinstance(node.value, list) or self.form not in ("list", "tuple"):
            return None
        kinds = list(self.parts())
        if self.form == "list":
            return [(kinds[0], item) for item in node.value]
        return list(zip(kinds, node.value, strict=False))

    def holds(self, value: object) -> bool:
        """Say whether a value is of this type, without looking at its parts."""
        return value is not None

    # Reading

    def read(self, node: Node, location: Location) -> Value | Failed | None:
        """Return the node's value, or record a problem and return FAILED."""
        if self.optional and self.means_none(node, location):
            return None
        if node.value is None:
            return self.wrong_shape(node, location)
        value = self.convert(node, location)
        return self.enforce(value, node.value, location) if self.constraints else value

    def convert(self, node: Node, location: Location) -> Value | Failed:
        """Read a node that is not null. The constraints are checked afterwards."""
        raise NotImplementedError

    def read_repeated(self, entries: Sequence[tuple[Node, Location]]) -> Value | Failed | None:
        """Return the value of a flag that was given several times. By default the last wins."""
        values = [self.read(node, location) for node, location in entries]
        return FAILED if any_failed(values) else values[-1]

    def means_none(self, node: Node, location: Location) -> bool:
        """Say whether the node stands for None. Only an `X | None` has such nodes."""
        if not self.optional:
            return False
        text = node.value
        if not (isinstance(text, str) and location.context.dialect.text_can_mean_none):
            return text is None
        if text == "null" and node.style is BARE:  # A flag or a variable holds that word.
            return not self.can_read(node)
        if self.can_be_empty:
            return False
        return text == "" if self.keeps_spaces else text.strip() == ""

    def can_read(self, node: Node) -> bool:
        """Say whether the node is of this type, whatever the constraints. Nothing is recorded."""
        return self.convert(node, Location(LoadContext())) is not FAILED

    def wrong_shape(self, node: Node, location: Location) -> Failed:
        return location.fail(f"expected {self.name}, but found {node.shape}")

    # Constraints

    def enforce(self, value: Value | Failed, written: object, location: Location) -> Value | Failed:
        """Return the value, unless it breaks one of this kind's own constraints."""
        if not self.constraints or value is FAILED:
            return value
        fault = self.own_fault(value)
        if fault:
            return location.fail(f"{location.show(written or None)} {fault}")
        return value

    def own_fault(self, value: Any) -> str | None:
        """Return the end of a sentence on the first constraint that the value breaks, if any."""
        noun = "character" if self.flat else "item"
        return self.first_fault(self.constraints, value, self.format, noun)

    def fault(self, value: Any) -> str | None:
        """Check a value that was not read, such as a default, and all its parts."""
        return self.own_fault(value) if self.constraints and self.holds(value) else None

    # Merging

    def read_patch(self, node: Node, location: Location) -> Any:
        """Read a node as a change to the value below it. Only `apply` understands the result."""
        return self.read(node, location)

    def apply(self, base: Any, patches: Sequence[Any], location: Location) -> Value | Failed:
        """Patch `base`, which may be NOTHING. A patch that is not a table replaces it."""
        last: Value = patches[-1]
        return last

    def check_patchable(self, base: Any) -> None:
        """Raise DeclarationError if a part of this default could not be changed by a patch."""

    # Defaults

    def implied_default(self) -> Any:
        """Return the default of a setting that declares none, or NOTHING if it is required."""
        return NOTHING

    def fresh(self, default: Any, expand: Expand) -> Any:
        """Return a default for one load: it shares no list, map or set, and `~` is expanded."""
        return copy_containers(default)

    def paths_in(self, value: Any) -> Iterable[Any]:
        """Return the paths in a value that must exist."""
        return ()


def data_as_text(data: object) -> str:
    """Return plain data as a flag would take it: text as it is, and all else as JSON."""
    if isinstance(data, bool):
        return "true" if data else "false"
    # Empty lists and maps are common defaults, and `--help` need not import json for them.
    if isinstance(data, (str, int, float)) or data in ([], {}):
        return str(data)
    import json

    return json.dumps(data, ensure_ascii=False, default=str)


def any_failed(values: Iterable[object]) -> bool:
    return any(value is FAILED for value in values)


def kinds_within(kind: Kind) -> list[Kind]:
    """Return the kind and all inside it. Each comes once, though an object may contain itself."""
    found = [kind]
    for outer in found:
        for part in outer.parts():
            if part not in found:
                found.append(part)
    return found


def copy_containers(value: Any) -> Any:
    """Copy the lists, dicts and sets in a value, at any depth. All other objects are shared."""
    if not isinstance(value, (list, dict, set, tuple)):
        return value
    if type(value) in (list, tuple):
        return type(value)(map(copy_containers, value))
    copied = _shallow_copy(value)
    if isinstance(value, dict):
        copied.update({key: copy_containers(item) for key, item in value.items()})
    return copied


def _shallow_copy(container: Any) -> Any:
    if type(container) in (dict, set):
        return container.copy()
    import copy  # Only a subclass needs this, and few defaults are of one.

    return copy.copy(container)


def split_at(separator: str, text: str) -> list[str]:
    """Split text at an author's separator. A space stands for any run of white space."""
    if separator == " ":
        return text.split()
    return text.split(separator) if text else []
