"""What a reader makes of another library's type: the type here, and what is lost on the way."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import PurePath
from typing import Annotated, Any, Literal

import attrs

from flagkit.declare.hints import unwrap
from flagkit.describe.info import SettingInfo
from flagkit.describe.type_info import TypeInfo
from flagkit.model.flag import Flag
from flagkit.tools.adopt.building import add_difference, add_notice

Verdict = Literal["breaking", "changed", "not compared"]

PATH_NOTICE = (
    "in a Path, ~ is now expanded and space around it is dropped; "
    "empty text and a URL are no longer paths"
)
PATH_CHECKS_NOTICE = (
    "flagkit does not check whether a path is a file or a folder, or what its permissions are"
)
REFUSALS_NOTICE = (
    "flagkit refuses a number such as 010, nan or one beyond 64 bits, "
    "and a leftover of a template such as <no value>"
)
TIME_NOTICE = "a date or a time must now be in ISO 8601, with all its digits, as in 2030-01-02"

_ANNOTATED: Any = Annotated


def _unchanged(value: Any) -> Any:
    return value


@attrs.define
class Carried:
    """A type as flagkit has it.

    Attributes:
        hint: The annotation of the new field.
        convert: Makes a value of that type from a default, as the old program wrote it.
        options: The options of `Flag` that belong to the type, such as `min`.
        losses: The verdict and the text of each difference.
        notices: What changes how the program reads this value.
        general: The notices that hold for every setting of this type, and so are said once.
    """

    hint: Any
    convert: Callable[[Any], Any] = _unchanged
    options: dict[str, Any] = attrs.Factory(dict)
    losses: list[tuple[Verdict, str]] = attrs.Factory(list)
    notices: list[str] = attrs.Factory(list)
    general: list[str] = attrs.Factory(list)

    def annotated(self) -> Any:
        """Return the hint with its options, as it stands inside another type."""
        return _ANNOTATED[self.hint, Flag(**self.options)] if self.options else self.hint

    def value(self, default: Any) -> Any:
        """Convert a default, or a part of one, that may be None."""
        return None if default is None else self.convert(default)

    def lose(self, verdict: Verdict, text: str) -> Carried:
        self.losses.append((verdict, text))
        return self

    def including(self, *parts: Carried) -> Carried:
        """Take over what there is to say about the parts of a list, a map or a union."""
        for part in parts:
            self.losses += part.losses
            self.notices += part.notices
            self.general += part.general
        return self

    def remark_on(self, info: SettingInfo, default: Any) -> None:
        """Give the setting the differences and the notices of its type."""
        name_containers(info["type"], self.hint)
        for verdict, text in self.losses:
            add_difference(info, verdict, text, "type")
        for text in self.notices:
            add_notice(info, text)
        parts = default if isinstance(default, (list, tuple, set, frozenset)) else [default]
        if any(isinstance(part, PurePath) and str(part).startswith("~") for part in parts):
            add_difference(info, "changed", "the ~ in its default is now expanded")


def name_containers(info: TypeInfo, hint: Any) -> None:
    """Tell the writer which lists are tuples or frozensets. To an operator they are all alike."""
    hint = unwrap(hint, object, None).bare
    if info["form"] not in ("list", "tuple", "map"):
        return
    if info["form"] == "list" and hint.__origin__ in (tuple, frozenset):
        info["container"] = hint.__origin__.__name__
    # The `...` of a tuple has no item.
    for item, argument in zip(info["items"], hint.__args__, strict=False):
        name_containers(item, argument)


def as_text(reason: str) -> Carried:
    """Return the type of a setting that the author must finish. Until then it is plain text."""
    return Carried(str, _text_of).lose("changed", f"it is now plain text, since {reason}")


def _text_of(value: Any) -> Any:
    # The `str` of any other object is seldom what an operator would type, so it is left out.
    return str(value) if isinstance(value, (int, float, PurePath)) else value
