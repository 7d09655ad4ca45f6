"""Settings and sections: what is known of each field of a class, and how its names are spelled."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Literal

from flagkit.base.problems import DeclarationError
from flagkit.kinds import Expand, Kind, copy_containers, kinds_within
from flagkit.model.attributes import Attribute, replaced
from flagkit.model.flag import Flag

KeyStyle = Literal["snake", "camel", "kebab"]


def flag_word(name: str) -> str:
    return name.rstrip("_").replace("_", "-")


def variable_word(name: str) -> str:
    if not name.isidentifier():
        name = "".join(c if c.isalnum() else "_" for c in name)
    return name.rstrip("_").upper()


def key_word(name: str, style: KeyStyle) -> str:
    snake = name.rstrip("_").replace("-", "_")
    if style == "camel":
        first, *rest = snake.split("_")
        return first + "".join(word[:1].upper() + word[1:] for word in rest)
    return snake if style == "snake" else snake.replace("_", "-")


class Group:
    """The fields of one attrs class. It is the root of a program or an object, or a `Section`.

    `read_fields` makes the fields. It is given the group, which is complete but for them.

    Attributes:
        flag_stem, variable_stem: How its fields' flags and variables begin; None if they have none.
        has_keys: Its fields can be set in a file.
    """

    # A root has these values. A section has its own, and its fields inherit them.
    path = ""
    private = False
    hidden = False
    in_exclusive_group = False
    deprecated: str | None = None

    def __init__(
        self,
        cls: type,
        read_fields: Callable[[Group], list[Setting | Section]],
        key_style: KeyStyle,
        flag_stem: str | None = None,
        variable_stem: str | None = None,
        has_keys: bool = True,
    ) -> None:
        self.cls = cls
        self.key_style: KeyStyle = key_style
        self.flag_stem = flag_stem
        self.variable_stem = variable_stem
        self.has_keys = has_keys
        self.fields = read_fields(self)

    def walk(self) -> Iterator[Setting | Section]:
        """Yield every field at any depth. A section comes before its own fields."""
        for field in self.fields:
            yield field
            if isinstance(field, Section):
                yield from field.walk()

    def settings(self) -> list[Setting]:
        """Return every setting at any depth."""
        found: list[Setting] = []
        for field in self.fields:
            found += field.settings() if isinstance(field, Section) else (field,)
        return found

    def fresh(self, default: Any, expand: Expand) -> Any:
        """Return a default instance for one load, in which each field's value is `fresh`."""
        if not isinstance(default, self.cls):
            return copy_containers(default)
        values = {
            f.attribute.name: f.fresh(getattr(default, f.attribute.name), expand)
            for f in self.fields
        }
        return replaced(default, values)


class Field:
    """A setting or a section.

    Attributes:
        path: Its sections' names and its own, with dots between them.
        key: Its key in its section's table, as docs and dumps write it; None if it has no key.
        optional: It is declared as `X | None`.
        private: Its value is never shown.
        in_exclusive_group: It, or a section around it, is exclusive.
    """

    def __init__(self, parent: Group, attribute: Attribute, options: Flag, optional: bool) -> None:
        name = attribute.name.lstrip("_") if options.name is None else options.name
        self.parent = parent
        self.attribute = attribute
        self.options = options
        self.optional = optional
        self.name = name
        self.path: str = f"{parent.path}.{name}" if parent.path else name
        self.private: bool = parent.private or attribute.is_private
        self.hidden: bool = parent.hidden or options.hidden
        self.in_exclusive_group: bool = parent.in_exclusive_group or bool(options.exclusive)
        self.deprecated: str | None = options.deprecated or parent.deprecated

        self.key: str | None = None
        self.flag: str | None = None
        self.variable: str | None = None
        if parent.has_keys and options.key is not False:
            self.key = options.key or key_word(name, parent.key_style)
        if parent.flag_stem is not None and options.flag is not False:
            self.flag = options.flag or parent.flag_stem + flag_word(name)
        if parent.variable_stem is not None and options.env is not False:
            self.variable = options.env or parent.variable_stem + variable_word(name)

    def lineage(self) -> Iterator[Field]:
        """Yield this field, and then each section around it, from the inside out."""
        field: Field | Group = self
        while isinstance(field, Field):
            yield field
            field = field.parent

    def rivals(self) -> list[Setting | Section]:
        """Return the other fields of its exclusive group."""
        group = self.options.exclusive
        siblings = self.parent.fields if group else []
        return [f for f in siblings if f is not self and f.options.exclusive == group]

    def value_in(self, config: Any) -> Any:
        """Return its value in an instance of the root. That is None if its section is None."""
        outer = self.parent.value_in(config) if isinstance(self.parent, Field) else config
        return None if outer is None else getattr(outer, self.attribute.name)

    def error(self, message: str) -> DeclarationError:
        return DeclarationError(f"{self.parent.cls.__name__}.{self.attribute.name}: {message}")

    @property
    def words(self) -> tuple[str, ...]:
        """The names from which its flag and its variable are made."""
        return tuple(field.name for field in self.lineage() if field.options.prefix)[::-1]

    @property
    def full_key(self) -> str | None:
        return self.key and self.key_from_root(self.key)

    def key_from_root(self, last: str) -> str:
        outer = self.parent.full_key if isinstance(self.parent, Field) else None
        return f"{outer}.{last}" if outer else last


class Setting(Field):
    """A field that holds one value of some kind.

    Attributes:
        merges: Each source patches its value, instead of replacing it.
        is_switch: It is a bool, so its flag needs no value.
        has_file: It is one secret, so it can also be read from a file.
    """

    def __init__(
        self, parent: Group, attribute: Attribute, options: Flag, optional: bool, kind: Kind
    ) -> None:
        Field.__init__(self, parent, attribute, options, optional)
        self.kind = kind
        self.merges = options.merge or kind.always_merges
        self.is_switch = kind.is_switch
        self.has_file = kind.secret and kind.flat
        if kind.secret:
            self.private = True

    def fresh(self, default: Any, expand: Expand) -> Any:
        """Return a default for one load: it shares no list, map or set, and `~` is expanded."""
        return self.kind.fresh(default, expand)

    @property
    def has_secret(self) -> bool:
        """There is a secret somewhere inside. Any process can read argv, so its flag is refused."""
        kind = self.kind
        return kind.secret if kind.flat else any(inner.secret for inner in kinds_within(kind))

    @property
    def file_key(self) -> str | None:
        """The key that names the secret's file."""
        if not (self.key and self.has_file):
            return None
        return self.key + key_word("_file", self.parent.key_style)

    @property
    def usable_flag(self) -> str | None:
        if self.flag and self.has_file:
            return self.flag + "-file"
        return self.flag if self.flag and not self.has_secret else None

    @property
    def usable_variables(self) -> list[str]:
        suffixes = ["", "_FILE"] if self.has_file else [""]
        return [self.variable + suffix for suffix in suffixes if self.variable]

    @property
    def usable_keys(self) -> list[str]:
        return [self.key_from_root(key) for key in (self.key, self.file_key) if key]


class Section(Field, Group):
    """A field whose type is an attrs class. Its settings are set one by one."""

    def __init__(
        self,
        parent: Group,
        attribute: Attribute,
        options: Flag,
        optional: bool,
        cls: type,
        read_fields: Callable[[Group], list[Setting | Section]],
    ) -> None:
        Field.__init__(self, parent, attribute, options, optional)
        flag_stem = variable_stem = None
        if self.flag:
            flag_stem = f"{self.flag}-" if options.prefix else parent.flag_stem
        if self.variable:
            variable_stem = f"{self.variable}_" if options.prefix else parent.variable_stem
        Group.__init__(
            self, cls, read_fields, parent.key_style, flag_stem, variable_stem, bool(self.key)
        )

    @property
    def has_default_instance(self) -> bool:
        """Its default is more than its class with that class's own defaults."""
        return self.attribute.has_default and self.attribute.factory is not self.cls
