"""The options that an author can put on a field."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from dataclasses import KW_ONLY, dataclass
else:
    # Type checkers see `Flag` as a dataclass, and so they check each option's name and type.
    # At run time it is a plain class: a real dataclass would take a millisecond of every start.
    def dataclass(**_):
        return lambda cls: cls


class _GivenOptions:
    """Stores only the options that were passed. The others keep their values from the class."""

    given: dict[str, Any]  # The options that were passed, except `help`.

    def __init__(self, help: str | None = None, **options: Any) -> None:
        self.help = help
        self.given = options
        for name, value in options.items():
            if name not in vars(Flag):
                raise TypeError(f"Flag() got an unexpected keyword argument {name!r}")
            setattr(self, name, value)


@dataclass(eq=False)
class Flag(_GivenOptions):
    """Options for one setting or section: `limit: Annotated[int, Flag("Help.", min=0)] = 50`.

    Args:
        help: Replaces the docstring under the field.
        name: Replaces the attribute's name in the flag, the variable and the key.
        flag: The exact flag, or False for no long flag. Of several flags, help shows the first.
            Those after it may have one letter, as in `("--dry-run", "--noop", "-n")`.
        off_flag: The exact flag, or flags, that set a bool to False, such as `--quiet`.
        env: The exact variable, with no prefix added, or False for none. Of several names, the
            first that is set wins.
        key: The exact file key, or False for none.
        short: One letter, for a flag such as `-c`.
        count: Each bare flag raises this `int` by one, from its default, as in `-vvv`.
        min: The lowest value allowed.
        max: The highest value allowed.
        min_length: The fewest characters of text, or the fewest items of a list or map.
        max_length: The most characters or items.
        pattern: A regular expression that is searched for in text. Anchor it with ^ and $.
        verbatim: The text may hold anything, such as `<no value>`, `${VAR}` or a final newline.
        split: False makes each flag one item of a list or map, with its commas and quotes.
        separator: What stands between the items of a list or map, in place of CSV and JSON.
            A space means any white space. With `split=False`, it replaces the line ending.
        unit: The unit of a duration that is given as a plain number.
        exists: The path must exist when the program starts.
        command: This field is a union of attrs classes, and the command line names one of them.
        prefix: False leaves a section's name out of its flags and variables.
        exclusive: The name of an exclusive group: sibling fields of which at most one may be set.
        merge: Each source patches this map, instead of replacing it.
        list_key: The field, or fields, in which no two objects of this list may be the same.
        immutable: The API server refuses to change or remove this field of a custom resource.
        required: The API server wants this section of a custom resource, if only as `{}`.
        atomic: Server-side apply replaces this object or map of a custom resource as a whole.
        allow_empty: An empty variable or secret file is a value.
        private: True never shows the value, and False shows all of it. If this is left out, the
            setting's name decides: text that is called `db_password` or `api_token` is private.
        deprecated: The warning to give when it is set.
        hidden: Left out of help, docs and completion.
        skip: Not a setting; the field keeps its default.
    """

    help: str | None = None
    _: KW_ONLY
    name: str | None = None
    flag: str | tuple[str, ...] | Literal[False] | None = None
    off_flag: str | tuple[str, ...] | None = None
    env: str | tuple[str, ...] | Literal[False] | None = None
    key: str | Literal[False] | None = None
    short: str | None = None
    count: bool = False
    min: Any = None
    max: Any = None
    min_length: int | None = None
    max_length: int | None = None
    pattern: str | None = None
    verbatim: bool = False
    split: bool = True
    separator: str | None = None
    unit: Literal["ns", "us", "ms", "s", "m", "h"] | None = None
    exists: bool = False
    command: bool = False
    prefix: bool = True
    exclusive: str | None = None
    merge: bool = False
    list_key: str | tuple[str, ...] | None = None
    immutable: bool = False
    required: bool = False
    atomic: bool = False
    allow_empty: bool = False
    private: bool | None = None
    deprecated: str | None = None
    hidden: bool = False
    skip: bool = False

    def __repr__(self) -> str:
        # This is brief because attrs takes the repr of every annotation when it makes a class.
        return f"Flag({self.help!r}, ...)"


NO_OPTIONS = Flag()


def given_options(flag: Flag) -> dict[str, Any]:
    """Return the options that the author wrote, by name."""
    options = {"help": flag.help, **flag.given}
    return {name: value for name, value in options.items() if value is not getattr(Flag, name)}


def names_in(option: str | tuple[str, ...] | Literal[False] | None) -> tuple[str, ...]:
    """Return the names in an option that takes one name or several, such as `flag`."""
    if isinstance(option, tuple):
        return option
    return (option,) if option else ()


def option_outside(flag: Flag, allowed: set[str]) -> str | None:
    """Return the first option that the author wrote and that is not allowed, if there is one."""
    refused = [name for name in given_options(flag) if name not in allowed]
    return refused[0] if refused else None
