"""Settings and sections: what is known of each field of a class, and how its names are spelled."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, TypeAlias

from attrs import NOTHING

from flagkit.base import is_secret_name
from flagkit.base.problems import DeclarationError
from flagkit.kinds import Expand, Kind, copy_containers, kinds_within
from flagkit.model.attributes import Attribute, changes_arguments, replaced
from flagkit.model.flag import Flag, names_in

KeyStyle: TypeAlias = 'Literal["snake", "camel", "kebab"]'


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


def _exact(usual: str | None, option: str | tuple[str, ...] | Literal[False] | None) -> str | None:
    """Return the first spelling that an option gives. It cannot bring back a source that is off."""
    if usual is None or option is False:
        return None
    return names_in(option)[0] if option else usual


def fold_key(key: str) -> str:
    """Return the form in which keys are compared."""
    return key.lower().replace("_", "").replace("-", "")


class Spelling:
    """All that follows from a field's name. Fields of one name share it."""

    def __init__(self, name: str, key_style: KeyStyle) -> None:
        self.flag = flag_word(name)
        self.variable = variable_word(name)
        self.key = key_word(name, key_style)
        self.folded_key = fold_key(self.key)
        self.suggests_secret = is_secret_name(name)


class Naming:
    """How a program spells its names. All its groups share one.

    Attributes:
        env_delimiter: What follows a section's name in a variable.
        reads_files: Config files are among the sources.
        reads_keys: Files or providers are. If neither is, only a dump writes keys.
        hides_by_name: Text is private if its name suggests a secret. That is not so in a resource.
        has_exact_keys: Keys clash only if they are equal, as in a resource.
    """

    has_exact_keys = False

    def __init__(self, key_style: KeyStyle, env_delimiter: str = "_", reads_files: bool = True):
        self.key_style: KeyStyle = key_style
        self.env_delimiter = env_delimiter
        self.reads_files = reads_files
        self.reads_keys = reads_files
        self.hides_by_name = False
        self.spellings: dict[str, Spelling] = {}  # By the field's name.


class Group:
    """The fields of one attrs class. It is the root of a program or an object, or a `Section`.

    `read_fields` makes the fields. It gets this group, with every other attribute already set.

    Attributes:
        flag_stem, variable_stem: How its fields' flags and variables begin; None if they have none.
        has_keys: Its fields have keys.
        changes_arguments: An instance may hold values that were not among its arguments.
        must_exist: Some path in it must exist.
    """

    # A root has these values. A section has its own, and its fields inherit them.
    path = ""
    private = False
    is_shown = False
    hidden = False
    in_exclusive_group = False
    deprecated: str | None = None
    command: Command | None = None

    def __init__(
        self,
        cls: type,
        read_fields: Callable[[Group], list[Setting | Section]],
        naming: Naming,
        flag_stem: str | None = None,
        variable_stem: str | None = None,
        has_keys: bool = True,
    ) -> None:
        self.cls = cls
        self.naming = naming
        self.flag_stem = flag_stem
        self.variable_stem = variable_stem
        self.has_keys = has_keys
        self.path_stem = f"{self.path}." if self.path else ""
        self.fields = read_fields(self)
        self.changes_arguments = changes_arguments(cls)
        self.must_exist: bool = False
        self._settings: list[Setting] = []
        for field in self.fields:
            if field.must_exist:
                self.must_exist = True
            if isinstance(field, Setting):
                self._settings.append(field)
            else:
                self._settings += field.settings()

    def holds(self, value: object) -> bool:
        return isinstance(value, self.cls)

    def enclosing_classes(self) -> list[type]:
        """Return its class, and that of each group around it."""
        if isinstance(self, Section):
            return [self.cls, *self.parent.enclosing_classes()]
        return [self.cls]

    def commands(self) -> list[Command]:
        """Return the members of its command field."""
        return [field for field in self.fields if isinstance(field, Command)]

    def walk(self) -> Iterator[Setting | Section]:
        """Yield every field at any depth. A section comes before its own fields."""
        for field in self.fields:
            yield field
            if isinstance(field, Section):
                yield from field.walk()

    def settings(self) -> list[Setting]:
        """Return every setting at any depth."""
        return self._settings

    def fresh(self, default: Any, expand: Expand) -> Any:
        """Return a default instance for one load, in which each field's value is `fresh`."""
        if not isinstance(default, self.cls):
            return copy_containers(default)
        values = {}
        for field in self.fields:
            name = field.attribute.name
            values[name] = field.fresh(getattr(default, name), expand)
        return replaced(default, values)

    def paths_in(self, instance: Any) -> Iterator[Any]:
        """Yield the paths in an instance that must exist."""
        if not (self.must_exist and self.holds(instance)):
            return
        for field in self.fields:
            part = field.kind if isinstance(field, Setting) else field
            yield from part.paths_in(getattr(instance, field.attribute.name))


class Field:
    """A setting or a section.

    Attributes:
        path: Its sections' names and its own, with dots between them.
        key: Its key in its section's table, as docs and dumps write it; None if it has no key.
        optional: It is declared as `X | None`.
        private: Its value is never shown.
        is_shown: It, or a section around it, is declared with `private=False`.
        in_exclusive_group: It, or a section around it, is exclusive.
        command: The innermost command that it belongs to, if any.
        flag: Its long flag, or the first of them.
        variable: Its variable, or the first of them.
    """

    # Only a setting can have these.
    has_file = False
    has_plain_default = False

    def __init__(self, parent: Group, attribute: Attribute, options: Flag, optional: bool) -> None:
        name = attribute.name.lstrip("_")
        if options.given and options.name is not None:
            name = options.name
        self.parent = parent
        self.attribute = attribute
        self.options = options
        self.optional = optional
        self.name = name
        self.path: str = parent.path_stem + name
        self.private: bool = parent.private or attribute.is_private
        self.is_shown: bool = parent.is_shown
        self.hidden: bool = parent.hidden
        self.in_exclusive_group: bool = parent.in_exclusive_group
        self.deprecated: str | None = parent.deprecated
        self.command: Command | None = parent.command

        try:
            spelling = parent.naming.spellings[name]
        except KeyError:
            spelling = parent.naming.spellings[name] = Spelling(name, parent.naming.key_style)
        self.spelling = spelling
        self.key: str | None = spelling.key if parent.has_keys else None
        stem = parent.flag_stem
        self.flag: str | None = None if stem is None else stem + spelling.flag
        stem = parent.variable_stem
        self.variable: str | None = None if stem is None else stem + spelling.variable
        if options.given:
            self._apply_options()

    def _apply_options(self) -> None:
        options = self.options
        if options.private is not None:
            self.private = self.parent.private or options.private
            self.is_shown = self.is_shown or options.private is False
        self.hidden = self.hidden or options.hidden
        self.in_exclusive_group = self.in_exclusive_group or bool(options.exclusive)
        if options.deprecated:
            self.deprecated = options.deprecated
        self.key = _exact(self.key, options.key)
        self.flag = _exact(self.flag, options.flag)
        self.variable = _exact(self.variable, options.env)

    def lineage(self) -> Iterator[Field]:
        """Yield this field, and then each section around it, from the inside out."""
        field: Field | Group = self
        while isinstance(field, Field):
            yield field
            field = field.parent

    def rivals(self) -> list[Setting | Section]:
        """Return the other fields of its exclusive group."""
        group = self.options.exclusive
        if not group:
            return []
        return [f for f in self.parent.fields if f is not self and f.options.exclusive == group]

    def value_in(self, config: Any) -> Any:
        """Return its value in an instance of the root. That is None if its section is None."""
        outer = self.parent.value_in(config) if isinstance(self.parent, Field) else config
        return None if outer is None else getattr(outer, self.attribute.name)

    def error(self, message: str) -> DeclarationError:
        return DeclarationError(f"{self.parent.cls.__name__}.{self.attribute.name}: {message}")

    @property
    def words(self) -> tuple[str, ...]:
        """The names from which its variable is made. Its flag lacks those of the commands."""
        inside_out = [field.name for field in self.lineage() if field.options.prefix]
        return tuple(reversed(inside_out))

    @property
    def full_key(self) -> str | None:
        """Its key after those of its sections, with dots between them."""
        return self.key_from_root(self.key) if self.key else None

    def key_from_root(self, last: str) -> str:
        outer = self.parent.full_key if isinstance(self.parent, Field) else None
        return f"{outer}.{last}" if outer else last


class Setting(Field):
    """A field that holds one value of some kind.

    Attributes:
        merges: Each source patches its value, instead of replacing it.
        is_switch: It is a bool, so its flag needs no value.
        has_file: It is one secret, so it can also be read from a file.
        has_one_flag: It has just its usual flag, which sets its value.
        has_plain_default: Its default is a constant, which needs no copy and no check at a load.
        yields_negation: Another setting has asked for its `--no-x` as an exact flag.
    """

    yields_negation = False

    def __init__(
        self, parent: Group, attribute: Attribute, options: Flag, optional: bool, kind: Kind
    ) -> None:
        Field.__init__(self, parent, attribute, options, optional)
        is_flat, is_secret, is_switch = kind.flat, kind.secret, kind.is_switch
        self.kind = kind.shown() if self.is_shown else kind
        if is_secret:
            self.private = True
        elif self.spelling.suggests_secret and parent.naming.hides_by_name:
            self.private = self.private or self.kind.hides_entry(self.name)
        self.merges = kind.always_merges or options.merge
        self.is_switch = is_switch
        self.must_exist = kind.must_exist
        self.has_file = is_secret and is_flat
        holds_no_object = is_flat or kind.has_short_form
        self.has_one_flag = holds_no_object and not (is_secret or is_switch or options.given)
        self.has_plain_default = (
            is_flat
            and attribute.default is not NOTHING
            and not (kind.is_path or attribute.converter)
        )

    def fresh(self, default: Any, expand: Expand) -> Any:
        """Return a default for one load: it shares no list, map or set, and `~` is expanded."""
        return self.kind.fresh(default, expand)

    @property
    def has_secret(self) -> bool:
        """There is a secret somewhere inside. Any process can read argv, so its flag is refused."""
        kind = self.kind
        if kind.flat or kind.has_short_form:  # It holds no object.
            return kind.secret
        return any(inner.secret for inner in kinds_within(kind))

    @property
    def file_key(self) -> str | None:
        """The key that names the secret's file."""
        if not (self.key and self.has_file):
            return None
        return self.key + key_word("_file", self.parent.naming.key_style)

    @property
    def flags(self) -> list[str]:
        """The flags that give it a value: the main one, the short one, and then any others."""
        if self.parent.flag_stem is None:
            return []
        flags = [self.flag] if self.flag else []
        if self.options.short:
            flags.append(f"-{self.options.short}")
        return [*flags, *names_in(self.options.flag)[1:]]

    @property
    def off_flags(self) -> Sequence[str]:
        """The exact flags that set it to False."""
        return () if self.parent.flag_stem is None else names_in(self.options.off_flag)

    @property
    def negation(self) -> str | None:
        """The `--no-x` that a bool has without asking for it."""
        if self.flag and self.is_switch and not self.yields_negation:
            return "--no-" + self.flag[2:]
        return None

    @property
    def counts(self) -> bool:
        """Each bare flag raises it by one."""
        return self.options.count and self.parent.flag_stem is not None

    @property
    def usable_flags(self) -> list[str]:
        """Its `flags` as an operator types them. Those of a secret name its file."""
        if self.has_file:
            return [flag + "-file" if flag.startswith("--") else flag for flag in self.flags]
        return [] if self.has_secret else self.flags

    @property
    def shown_flags(self) -> list[str]:
        """The usable flags that help shows: the main one and the short one."""
        has_both = self.flag and self.options.short
        return self.usable_flags[:2] if has_both else self.usable_flags[:1]

    @property
    def usable_flag(self) -> str | None:
        flags = self.usable_flags
        return flags[0] if flags else None

    @property
    def variables(self) -> Sequence[str]:
        """Its variables, of which the first that is set wins."""
        if self.variable is None:
            return ()
        return self.options.env if isinstance(self.options.env, tuple) else (self.variable,)

    @property
    def usable_variables(self) -> list[str]:
        suffixes = ["", "_FILE"] if self.has_file else [""]
        return [variable + suffix for variable in self.variables for suffix in suffixes]

    @property
    def usable_keys(self) -> list[str]:
        naming = self.parent.naming
        if not naming.reads_keys:
            return []
        file_key = self.file_key if naming.reads_files else None  # A provider cannot name a file.
        return [self.key_from_root(key) for key in (self.key, file_key) if key]


class Section(Field, Group):
    """A field whose type is an attrs class. Its settings are set one by one."""

    rules: tuple[dict[str, Any], ...] = ()  # The author's CEL rules, as a CRD spells them.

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
        variable_stem = None
        if self.variable and options.prefix:
            variable_stem = self.variable + parent.naming.env_delimiter
        elif self.variable:
            variable_stem = parent.variable_stem
        flag_stem = self._flag_stem()
        Group.__init__(
            self, cls, read_fields, parent.naming, flag_stem, variable_stem, bool(self.key)
        )

    def _flag_stem(self) -> str | None:
        if self.flag is None:
            return None
        return f"{self.flag}-" if self.options.prefix else self.parent.flag_stem

    @property
    def must_be_given(self) -> bool:
        """The API server wants it, if only as `{}`. An empty default could break its rules."""
        return self.options.required or (bool(self.rules) and not self.attribute.has_default)

    @property
    def has_default_instance(self) -> bool:
        """Its default is more than its class with that class's own defaults."""
        return self.attribute.has_default and self.attribute.factory is not self.cls


class Command(Section):
    """One member of a command field. It is a section whose flags have no stem.

    All the members are fields of the same group, and they share one attribute. `name` is the word
    that the operator types.
    """

    def __init__(
        self,
        parent: Group,
        attribute: Attribute,
        options: Flag,
        optional: bool,
        cls: type,
        read_fields: Callable[[Group], list[Setting | Section]],
    ) -> None:
        def read_own_fields(group: Group) -> list[Setting | Section]:
            # A deprecated command warns once, at its word, and not again at each of its settings.
            self.command, self.deprecated = self, None
            return read_fields(group)

        Section.__init__(self, parent, attribute, options, optional, cls, read_own_fields)

    def _flag_stem(self) -> str | None:
        return "--"

    def holds(self, value: object) -> bool:
        """One member's class may inherit from another's, so the nearest class counts."""
        by_class = {command.cls: command for command in self.parent.commands()}
        for cls in type(value).__mro__:
            if cls in by_class:
                return by_class[cls] is self
        return False

    @property
    def has_default_instance(self) -> bool:
        return self.attribute.has_default and not isinstance(self.attribute.factory, type)
