"""What is known of a class once it has been inspected. Every later stage reads this.

A `Program` has the settings, the author's options, and what each flag, variable and key means.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from flagkit.model.fields import Command, Group, Section, Setting
from flagkit.model.fields import fold_key as fold_key

if TYPE_CHECKING:
    from flagkit.model.resource import ResourceNames

Role: TypeAlias = """Literal[
    "value",  # It sets a setting.
    "negation",  # It is --no-x or an off flag, and sets a bool to false.
    "file",  # It names the file that holds a secret.
    "refused",  # It is the flag that a secret would have had.
    "table",  # It is the key of a section.
    "removed",  # It belonged to a setting that is gone.
    "config",
    "help",
    "version",
    "print-config",
    "completion",
]"""
UnknownEnv: TypeAlias = 'Literal["warn", "error", "ignore"]'

PRINTING_ROLES = ("help", "version", "print-config", "completion")  # Each prints, and then exits.
DUMP_FORMATS = ("table", "toml", "yaml", "json")
SHELLS = ("bash", "zsh", "fish")
ROLE_CHOICES = {"print-config": DUMP_FORMATS, "completion": SHELLS}  # The words that each takes.


class Binding:
    """What one flag, variable or key means.

    Attributes:
        keys: For a table, the binding of each key in it.
        old: The path in an earlier release that this name belongs to.
        note: For an old name, the name to use instead, or the reason why it was removed.
        rival: What the same variable means when another command runs. In a resource, it is the
            binding of a key that differs from this one only in case, dashes or underscores.
    """

    __slots__ = ("field", "keys", "note", "old", "rival", "role")

    def __init__(
        self,
        role: Role,
        field: Setting | Section | None = None,
        keys: Bindings | None = None,
        old: str | None = None,
        note: str = "",
    ) -> None:
        self.role: Role = role
        self.field = field
        self.keys = keys
        self.old = old
        self.note = note
        self.rival: Binding | None = None

    def with_exact_key(self, key: str) -> Binding | None:
        """Return this binding or a rival, whichever has a field with exactly this key."""
        if self.field is None or self.field.key == key:
            return self
        return self.rival.with_exact_key(key) if self.rival else None

    @property
    def setting(self) -> Setting | None:
        return self.field if isinstance(self.field, Setting) else None

    @property
    def path(self) -> str:
        if self.field:
            return self.field.path
        return self.old or ""

    @property
    def stands_alone(self) -> bool:
        """As a flag it needs no value, and takes one only after `=`."""
        if self.role == "value":
            return bool(self.setting and (self.setting.is_switch or self.setting.options.count))
        return self.role in ("negation", "help", "version", "print-config")

    @property
    def is_offered(self) -> bool:
        """Operators should be told of this name, in help and in suggestions."""
        hidden = self.field is not None and self.field.hidden
        return not (hidden or self.old or self.role == "refused")


Bindings = dict[str, Binding]


def fold_flag(flag: str) -> str:
    """Return the form in which flags are compared."""
    return flag.replace("_", "-")


def offered(bindings: Bindings) -> Iterator[str]:
    """Yield the names that help and suggestions may show."""
    return (name for name, binding in bindings.items() if binding.is_offered)


class NameTable:
    """The variables of a program, or the flags of a `FlagTable`.

    A removed path may have been a section, whose settings are no longer known. So it stands for
    every name that begins with its stem. A stem with no binding belongs to a renamed section.
    """

    def __init__(self, separator: str) -> None:
        self.separator = separator  # What follows a stem in a name.
        self.bindings: Bindings = {}
        self.old_stems: dict[str, Binding | None] = {}


class FlagTable(NameTable):
    """The flags of the program, or of one command. The tables make a tree, as the commands do.

    Attributes:
        commands: The table of each command that may follow, by its word. Old words are there too.
        default: The table of the command that runs if none is named.
        needs_command: One of the commands must be named.
        removed_commands: The reason for each word that was once a command.
    """

    def __init__(self, command: Command | None = None) -> None:
        super().__init__("-")
        self.command = command
        self.commands: dict[str, FlagTable] = {}
        self.default: FlagTable | None = None
        self.needs_command = False
        self.removed_commands: dict[str, str] = {}

    def walk(self) -> Iterator[FlagTable]:
        """Yield this table, and those of its commands at any depth."""
        yield self
        # A renamed command has two words, but its table is visited once.
        for table in dict.fromkeys(self.commands.values()):
            yield from table.walk()


class Names:
    """Every name that a program accepts. Flags and keys are indexed in their folded form."""

    def __init__(self, flags: FlagTable, variables: NameTable, keys: Bindings) -> None:
        self.flags = flags
        self.variables = variables
        self.keys = keys


class Options:
    """What the author passed to `FlagSet`, checked and in one spelling.

    It is made with one keyword for each attribute below.
    """

    prog: str
    env_prefix: str  # This includes the final underscore.
    defaults: Any  # This is an instance, or attrs.NOTHING.
    config_flag: str | None
    config_variable: str | None
    optional_files: list[str]
    version: str | None
    allow_positionals: bool
    unknown_env: UnknownEnv
    sources: Sequence[str]
    renamed: Mapping[str, str]
    removed: Mapping[str, str]
    providers: Mapping[str, Callable[[], object]] = MappingProxyType({})  # The last ranks highest.
    resource: ResourceNames | None = None  # This is set if the program is a custom resource.

    def __init__(self, **options: Any) -> None:
        vars(self).update(options)

    @property
    def prefixes(self) -> tuple[str, ...]:
        """The prefix of variables, and the old ones. An unknown variable under one is reported."""
        old_prefixes = [old.removesuffix("*") for old in self.renamed if old.endswith("*")]
        return tuple(prefix for prefix in [self.env_prefix, *old_prefixes] if prefix)


class Program:
    """The model of one FlagSet. Loading, help, docs and completion all read it."""

    def __init__(self, options: Options, root: Group, names: Names) -> None:
        self.options = options
        self.root = root
        self.settings = root.settings()
        self.flags = names.flags
        self.variables = names.variables
        self.keys = names.keys

    def settings_with(self, commands: Sequence[object]) -> list[Setting]:
        """Return the settings that count when these commands run."""
        if not self.flags.commands:
            return self.settings
        return [s for s in self.settings if s.command is None or s.command in commands]
