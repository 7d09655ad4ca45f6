"""How each declared type is read, merged, written and described.

`Kind` is what they all offer. `table` lists the single values, and `containers` has lists.
"""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from attrs import NOTHING

from flagkit.base.location import FAILED, Failed, LoadContext, Location
from flagkit.base.redaction import MASK, hide_passwords, is_secret_name
from flagkit.base.text import count, reason_of, shorten
from flagkit.formats import BARE, Node

if TYPE_CHECKING:
    from flagkit.describe.type_info import TypeInfo
    from flagkit.kinds.constraints import Aspect

Expand = Callable[[str], str]  # Replaces the `~` at the start of a path.


class Style:
    """How values are written as plain data.

    Attributes:
        path: Writes a path.
        nulls: If false, each None that would load as None anyway is left out.
        masks: Write stars for each private part of a value.
        redact: Masks the secrets that the author's code may have copied into a piece of text.
        private_parts: Counts the private parts that were met, such as the passwords of URLs.
        built: The arguments that each instance was made of, by its id. Give this, even if it is
            empty, where the data must load back.
        must_load_back: The data is for a file, and not only for people to read.
        for_server: The data is a resource. Nothing is left out of it, whether private or not.
        left_out: Collects the paths of the settings that could not be written.
    """

    def __init__(
        self,
        path: Callable[[Any], str] = str,
        nulls: bool = True,
        masks: bool = False,
        built: Mapping[int, tuple[object, Any]] | None = None,
        for_server: bool = False,
        redact: Callable[[str], str] | None = None,
    ) -> None:
        self.path = path
        self.nulls = nulls
        self.masks = masks
        self.redact = redact
        self.private_parts = 0
        self.hides_by_name = not for_server  # A name means nothing in a resource.
        self.built = built
        self.for_server = for_server
        self.must_load_back = built is not None
        self.left_out: list[str] = []

    def conceal(self, data: Any, masked: Any) -> Any:
        """Count a private part of a value, and return what is written for it."""
        self.private_parts += 1
        return masked if self.masks else data


FOR_PEOPLE = Style(nulls=False, masks=True)


class Unwritable(Exception):
    """No data would load back as a value. `path` leads to it, and `reason` says why."""

    def __init__(self, reason: str, path: str = "") -> None:
        super().__init__(reason, path)
        self.reason = reason
        self.path = path


class Kind:
    """A declared type. Flags, variables and files are all read through the same kind.

    A subclass gives at least `convert`, `unconvert` and `describe_form`.
    """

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
    splits = True  # As text, a list or a map of this kind is CSV or JSON.
    aspects: tuple[Aspect, ...] = ()  # What constraints may look at.
    constraints: Mapping[str, Any] = MappingProxyType({})  # Each one's limit, by its name.

    # These say how it behaves as an item in CSV.
    keeps_spaces = False  # Space at its end is part of it.
    has_brackets = False  # A comma inside brackets is part of it.
    has_commas = False  # Any comma may be part of it.

    def but(self, **changes: Any) -> Kind:
        """Return a copy in which these attributes are changed."""
        changed = copy.copy(self)
        vars(changed).update(changes)
        return changed

    def shown(self) -> Kind:
        """Return this kind for a setting that is declared with `private=False`."""
        return self.but(is_shown=True)

    def parts(self) -> Iterable[Kind]:
        """Return the kinds directly inside this one."""
        return ()

    def holds(self, value: object) -> bool:
        """Say whether a value is of this type, without looking at its parts."""
        return value is not None

    @property
    def holds_null(self) -> bool:
        return self.optional

    # Reading

    def means_none(self, node: Node, location: Location) -> bool:
        if not self.optional or location.context.is_resource:
            return self.optional and node.value is None
        if node.value == "null" and node.style is BARE:  # A flag or a variable holds that word.
            return not self.can_read(node)
        if isinstance(node.value, str) and not self.can_be_empty:
            return not (node.value if self.keeps_spaces else node.value.strip())
        return node.value is None

    def can_read(self, node: Node) -> bool:
        """Say whether the node is of this type, whatever the constraints. Nothing is recorded."""
        return self.convert(node, Location(LoadContext())) is not FAILED

    def read(self, node: Node, location: Location) -> Any | Failed:
        """Return the node's value, or record a problem and return FAILED."""
        if self.optional and self.means_none(node, location):
            return None
        if node.value is None:
            return self.wrong_shape(node, location)
        value = self.convert(node, location)
        return self.enforce(value, node.value, location) if self.constraints else value

    def read_repeated(self, entries: Sequence[tuple[Node, Location]]) -> Any | Failed:
        """Return the value of a flag that was given several times. By default the last wins."""
        values = [self.read(node, location) for node, location in entries]
        return FAILED if any_failed(values) else values[-1]

    def convert(self, node: Node, location: Location) -> Any | Failed:
        """Read a node that is not null. The constraints are checked afterwards."""
        raise NotImplementedError

    def wrong_shape(self, node: Node, location: Location) -> Failed:
        return location.fail(f"expected {self.name}, but found {node.shape}")

    # Constraints

    def enforce(self, value: Any | Failed, written: object, location: Location) -> Any | Failed:
        """Return the value, unless it breaks one of this kind's own constraints."""
        fault = None if value is FAILED else self.own_fault(value)
        return location.fail(f"{location.show(written or None)} {fault}") if fault else value

    def own_fault(self, value: Any) -> str | None:
        """Return the end of a sentence on the first constraint that the value breaks, if any."""
        from flagkit.kinds.constraints import CONSTRAINTS

        for name, limit in self.constraints.items():
            constraint = CONSTRAINTS[name]
            try:
                if constraint.allows(value, limit):
                    continue
            except (TypeError, ArithmeticError) as error:  # Perhaps only one time has a zone.
                return f"cannot be compared with {self.text(limit)}: {reason_of(error)}"
            if constraint.aspect == "length":
                return constraint.fault.format(count(limit, "character" if self.flat else "item"))
            text = self.text(limit) if constraint.aspect == "order" else str(limit)
            return constraint.fault.format(shorten(text, 200))
        return None

    def fault(self, value: Any) -> str | None:
        """Check a value that was not read, such as a default, and all its parts."""
        return self.own_fault(value) if self.constraints and self.holds(value) else None

    # Merging

    def read_patch(self, node: Node, location: Location) -> Any | Failed:
        """Read a node as a change to the value below it. Only `apply` understands the result."""
        return self.read(node, location)

    def apply(self, base: Any, patches: Sequence[Any], location: Location) -> Any | Failed:
        """Patch `base`, which may be NOTHING. A patch that is not a table replaces it."""
        return patches[-1]

    def check_patchable(self, base: Any) -> None:
        """Raise DeclarationError if a part of this default could not be changed by a patch."""

    # Defaults

    def implied_default(self) -> Any:
        """Return the default of a setting that declares none, or NOTHING if it is required."""
        return NOTHING

    def fresh(self, default: Any, expand: Expand) -> Any:
        """Return a default for one load: it shares no list, map or set, and `~` is expanded."""
        return copy_containers(default)

    def paths_in(self, value: Any) -> Iterator[Any]:
        """Yield the paths in a value that must exist."""
        return iter(())

    # Writing

    def write(self, value: Any, style: Style) -> Any:
        """Return plain data that reads back as the value."""
        if value is None:
            return None
        if self.holds(value):
            return self._guarded(self.unconvert(value, style), style)
        # A converter or a factory has made something other than the declared type.
        if style.must_load_back:
            raise Unwritable(f"its value is not a {self.name}")
        try:
            return self._guarded(str(value), style)
        except TypeError:  # A Secret refuses to be text.
            return repr(value)

    def _guarded(self, data: Any, style: Style) -> Any:
        """All text is written through here, so this is where a password inside it is found."""
        if not isinstance(data, str) or self.is_shown or style.for_server:
            return data
        masked = hide_passwords(data)
        if style.redact:
            masked = style.redact(masked)
        return data if masked == data else style.conceal(data, masked)

    def hides_entry(self, key: object) -> bool:
        """Say whether a value of this kind is private, as a setting or an entry of this name."""
        return self.is_text and not self.is_shown and is_secret_name(str(key))

    def write_entry(self, key: object, data: Any, style: Style) -> Any:
        """Return what is written for a map's entry, whose value of this kind gave the data."""
        is_empty = data is None or data == "" or isinstance(data, bool)
        if style.hides_by_name and not is_empty and self.hides_entry(key):
            return style.conceal(data, MASK)
        return data

    def unconvert(self, value: Any, style: Style) -> Any:
        """Write a value that this kind holds."""
        raise NotImplementedError

    def write_patch(self, base: Any, value: Any, style: Style) -> Any:
        """Return plain data that gives the value when it is merged over `base`."""
        return self.write(value, style)

    def text(self, value: Any, style: Style = FOR_PEOPLE) -> str:
        """Return the value as it would be typed after a flag."""
        return data_as_text(self.write(value, style))

    # Describing

    def describe(self) -> TypeInfo:
        """Return all that help, docs and schemas need to know of this type."""
        info = self.describe_form()
        if self.optional:
            info["optional"] = True
        if self.can_be_empty:
            info["can_be_empty"] = True
        if not self.splits:
            info["unsplit"] = True
        if self.constraints:
            from flagkit.kinds.constraints import CONSTRAINTS

            info["constraints"] = {
                name: self.write(limit, FOR_PEOPLE) if constraint.aspect == "order" else limit
                for name, constraint in CONSTRAINTS.items()
                if (limit := self.constraints.get(name)) is not None
            }
        return info

    def describe_form(self) -> TypeInfo:
        """Describe the type, apart from `| None` and the constraints."""
        raise NotImplementedError(f"{type(self).__name__} does not describe itself")


def data_as_text(data: object) -> str:
    """Return plain data as a flag would take it: text as it is, and all else as JSON."""
    if isinstance(data, (str, int)):
        return str(data).lower() if isinstance(data, bool) else str(data)
    # These are common defaults, and `--help` need not import json for them.
    if data in ([], {}) or isinstance(data, float):
        return str(data)
    import json

    return json.dumps(data, ensure_ascii=False, default=str)


def defines(cls: type, method: str) -> bool:
    """Say whether a class has its own version of one of `object`'s methods."""
    return getattr(cls, method) is not getattr(object, method)


def any_failed(values: Iterable[object]) -> bool:
    return any(value is FAILED for value in values)


def kinds_within(kind: Kind) -> list[Kind]:
    """Return the kind and all inside it. Each comes once, though an object may contain itself."""
    found = [kind]
    for outer in found:
        found.extend(part for part in outer.parts() if part not in found)
    return found


def copy_containers(value: Any) -> Any:
    """Copy the lists, dicts and sets in a value, at any depth. All other objects are shared."""
    if not isinstance(value, (list, dict, set, tuple)):
        return value
    if isinstance(value, dict):
        copied = copy.copy(value)
        copied.update({key: copy_containers(item) for key, item in value.items()})
        return copied
    if type(value) in (list, tuple):
        return type(value)(map(copy_containers, value))
    return copy.copy(value)


def refuse_posix_class(pattern: str, subject: str) -> None:
    """Python would read `[:alpha:]` as a set of letters. The message begins with `subject`."""
    if re.search(r"\[:\^?[a-z]{4,6}:\]", pattern):
        raise ValueError(f"{subject} has a POSIX class, which Python lacks; write [a-z] or \\d")


def find_unfilled_template(text: str) -> re.Match[str] | None:
    """Find what a Go template prints for a missing value, in one line of text."""
    if not ("<n" in text or "%!" in text or "map[" in text) or "\n" in text.strip():
        return None
    # Go's fmt prints `%!d(float64=5432)` for a wrong type, and `%!s(MISSING)` for no argument.
    wrong_format = r"%![A-Za-z]?\((?=[A-Z]{4}|<nil>|[\w.*\[\] {}]{1,60}=)"
    # It prints a table as `map[name:east]`. The Go type `map[string]int` has no colon.
    table = r"(?<![A-Za-z0-9])map\[(?=\]|[^\s\[\]:]{1,317}:[^\]]{0,1000}\])"
    return re.search(f"<nil>|<no value>|{wrong_format}|{table}", text)


def refuses_template(text: str, location: Location) -> bool:
    """Record a problem if the text holds an unfilled template."""
    mark = None if location.verbatim else find_unfilled_template(text)
    if mark is None:
        return False
    if text.strip() == mark[0]:
        location.fail(f'"{mark[0]}" is an unfilled template; give the chart a value')
    else:
        sign = "map[...]" if mark[0] == "map[" else mark[0].rstrip("(")
        location.fail(
            f"{location.show(text)} holds an unfilled template, {sign}; "
            "give the chart a value of the type that its template expects"
        )
    return True


def warn_of_shell_variable(text: str, location: Location) -> None:
    """Warn if one line of text holds `${NAME}`, where NAME is set. It was meant to be expanded."""
    if "${" not in text or location.verbatim or "\n" in text.strip():
        return
    if location.is_in_dotenv:
        return  # That source knows how each value was quoted, and gives its own warning.

    for name in re.findall(r"\$\{(\w+)[:}-]", text):
        if name in location.context.env or name in location.context.other_variables:
            name = "NAME" if location.private else shorten(name)
            location.warn(
                f"${{{name}}} stays as it is, since no shell expands it; "
                f"Kubernetes expands $({name}), in a pod's args and env"
            )
            return
