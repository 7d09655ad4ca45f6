"""What is known of a class once it has been inspected. Everything else reads this."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from flagkit.base.problems import DeclarationError
from flagkit.kinds.kind import Kind
from flagkit.model.flag import NO_OPTIONS, Flag

if TYPE_CHECKING:
    from attrs import Attribute

KeyStyle = Literal["snake", "camel", "kebab"]

Role = Literal[
    "value",  # sets a setting
    "negation",  # --no-x
    "file",  # names the file that holds a secret
    "refused",  # the flag that a secret would have had
    "table",  # the key of a section
    "removed",
    "config",
    "help",
    "version",
    "print-config",
    "completion",
]
REQUESTS = ("help", "version", "print-config", "completion")  # each prints something, and exits
DUMP_FORMATS = ("table", "toml", "yaml", "json")
SHELLS = ("bash", "zsh", "fish")


class Field:
    """A setting or a section."""

    attribute: Attribute[Any]
    owner: type  # the class whose body declares it
    parent: Section | None = None
    options: Flag = NO_OPTIONS
    name = ""
    path = ""
    key: str | None = None  # within its section's table, as it is written
    optional = False
    private = False  # never shown: a secret, or under repr=False
    hidden = False
    in_group = False  # it, or a section that it is in, is exclusive
    deprecated: str | None = None

    def lineage(self) -> Iterator[Field]:
        """This field, then each section that it is in, less the root."""
        field = self
        while field.parent:
            yield field
            field = field.parent

    def rivals(self) -> list[Setting | Section]:
        """The other fields of its exclusive group."""
        group = self.options.exclusive
        siblings = self.parent.fields if group and self.parent else []
        return [f for f in siblings if f is not self and f.options.exclusive == group]

    def value_in(self, config: Any) -> Any:
        """None where a section that it is in is None."""
        for field in reversed(list(self.lineage())):
            config = None if config is None else getattr(config, field.attribute.name)
        return config

    def error(self, message: str) -> DeclarationError:
        assert self.parent
        return DeclarationError(f"{self.parent.cls.__name__}.{self.attribute.name}: {message}")

    @property
    def words(self) -> tuple[str, ...]:
        """The names that make its flag and its variable."""
        return tuple(field.name for field in self.lineage() if field.options.prefix)[::-1]

    @property
    def full_key(self) -> str | None:
        return self.key and self.key_from_root(self.key)

    def key_from_root(self, last: str) -> str:
        _, *sections = self.lineage()
        return ".".join([*(section.key or "" for section in reversed(sections)), last])


class Setting(Field):
    kind: Kind
    meaning: Binding  # of its plain flag, variable and key
    flag: str | None = None
    variable: str | None = None
    file_key: str | None = None
    merges = False
    is_switch = False  # a bool
    has_file = False  # a lone secret, which can be read from a file
    has_secret = False  # anywhere inside; any process can read argv, so `flag` is then refused

    @property
    def usable_flag(self) -> str | None:
        if self.flag and self.has_file:
            return self.flag + "-file"
        return None if self.has_secret else self.flag

    @property
    def usable_variables(self) -> list[str]:
        suffixes = ["", "_FILE"] if self.has_file else [""]
        return [self.variable + suffix for suffix in suffixes if self.variable]

    @property
    def usable_keys(self) -> list[str]:
        return [self.key_from_root(key) for key in (self.key, self.file_key) if key]


class Section(Field):
    """An attrs class: the program's own, one nested in it, or an object in a list or map."""

    # How its settings' flags and variables begin; None where they have none.
    flag_stem: str | None = None
    variable_stem: str | None = None

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.fields: list[Setting | Section] = []
        self.keys: dict[str, Binding] = {}  # by `fold_key`

    def walk(self) -> Iterator[Setting | Section]:
        for field in self.fields:
            yield field
            if isinstance(field, Section):
                yield from field.walk()

    def settings(self) -> list[Setting]:
        found: list[Setting] = []
        for field in self.fields:
            found += field.settings() if isinstance(field, Section) else (field,)
        return found


class Binding:
    """What one flag, variable or key means."""

    __slots__ = ("field", "keys", "note", "old", "role")

    def __init__(
        self,
        role: Role,
        field: Setting | Section | None = None,
        keys: dict[str, Binding] | None = None,
        old: str | None = None,
        note: str = "",
    ) -> None:
        self.role: Role = role
        self.field = field
        self.keys = keys  # of a table
        self.old = old  # the path in an earlier release that this name belongs to
        self.note = note  # the name to use instead, or why it was removed

    @property
    def setting(self) -> Setting | None:
        return self.field if isinstance(self.field, Setting) else None

    @property
    def is_offered(self) -> bool:
        """Whether operators should be told of this name."""
        hidden = self.field is not None and self.field.hidden
        return not (hidden or self.old or self.role == "refused")


class Program:
    """A program: its settings, and every name that they go by."""

    def __init__(self, prog: str, env_prefix: str, root: Section, defaults: Any) -> None:
        self.prog = prog
        self.env_prefix = env_prefix  # with its final underscore
        self.root = root
        self.defaults = defaults  # an instance, or attrs.NOTHING
        self.settings = root.settings()
        self.flags: dict[str, Binding] = {}  # by `fold_flag`
        self.variables: dict[str, Binding] = {}
        # A removed path may have been a section, so it stands for every name that begins with it.
        self.old_flag_stems: dict[str, Binding | None] = {}
        self.old_variable_stems: dict[str, Binding | None] = {}
        self.renamed: dict[str, str] = {}
        self.removed: dict[str, str] = {}
        self.config_flag: str | None = None
        self.config_variable: str | None = None
        self.optional_files: list[str] = []
        self.version: str | None = None
        self.allow_positionals = False
        self.unknown_env = "warn"


def fold_key(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "")


def fold_flag(flag: str) -> str:
    return flag.replace("_", "-")


def offered(names: dict[str, Binding]) -> Iterator[str]:
    return (spelling for spelling, name in names.items() if name.is_offered)
