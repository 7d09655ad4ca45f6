"""Text that must not be shown."""

from __future__ import annotations

from typing import NoReturn

from flagkit.base import MASK


class Secret:
    """A password or token.

    Only `reveal()` gives its text; `str()` raises, and `repr()` masks it.
    """

    __slots__ = ("_text",)

    def __init__(self, text: str | Secret) -> None:
        # Accept a Secret too, so that this class can be a field's converter.
        text = text.reveal() if isinstance(text, Secret) else text
        if not isinstance(text, str):
            raise TypeError(f"a Secret holds a str, not {type(text).__name__}")
        self._text: str = text

    def reveal(self) -> str:
        """Return the secret's text. Call this only where the text is needed."""
        return self._text

    def __repr__(self) -> str:
        return f"{type(self).__name__}({MASK})"

    def __str__(self) -> NoReturn:
        # If this returned stars, they would be sent as the password, and fail somewhere else.
        raise TypeError("a Secret is not text; call .reveal() where its value is needed")

    def __format__(self, spec: str) -> NoReturn:
        self.__str__()

    def __bool__(self) -> bool:
        return bool(self._text)

    def __eq__(self, other: object) -> bool:
        return self._text == other._text if isinstance(other, Secret) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._text)

    def __reduce__(self) -> tuple[type[Secret], tuple[str]]:
        return type(self), (self._text,)
