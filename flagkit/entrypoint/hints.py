"""The short texts that Tab and a list of commands show. None needs a whole description."""

from __future__ import annotations

from flagkit.base.text import escape, summary
from flagkit.describe.docstrings import Helps
from flagkit.entrypoint.values import candidates
from flagkit.model import Binding
from flagkit.model.fields import Field
from flagkit.render.phrases import BUILTIN_HELP


class Hints:
    def __init__(self) -> None:
        self._helps = Helps()

    def about(self, field: Field) -> str:
        """Return the help that the author wrote for a setting or a command."""
        return self._helps.of_field(field)

    def short_help(self, binding: Binding) -> str:
        """Beside a completion, there is room only for the first paragraph."""
        if binding.setting:
            return escape(summary(self.about(binding.setting)))
        return BUILTIN_HELP[binding.role]

    def values(self, binding: Binding, typed: str) -> dict[str, str]:
        """Return the values that Tab offers for a flag, with their descriptions."""
        return candidates(binding, typed)
