"""Works out the variables and the flags that pydantic-settings gives a field."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs


@attrs.frozen
class Names:
    """The names of one field, or of a settings class as a whole.

    Attributes:
        config: The `model_config` of the settings class that reads them.
        variables: The first that is set wins.
        flags: For the class as a whole, how they begin. Empty if it reads no command line.
        delimiter: What follows a model's variable, in those of its fields.
        splits_left: How often a variable may still be split at the delimiter. None is no limit.
        is_field: False for the class as a whole.
    """

    config: Mapping[str, Any]
    variables: list[str]
    flags: list[str]
    delimiter: str | None
    splits_left: int | None
    is_field: bool = False

    @classmethod
    def of_program(cls, config: Mapping[str, Any]) -> Names:
        names = cls.of_own_variables(config)
        if not config.get("cli_parse_args"):
            return names
        prefix = config.get("cli_prefix")
        return attrs.evolve(names, flags=[f"--{prefix}." if prefix else "--"])

    @classmethod
    def of_own_variables(cls, config: Mapping[str, Any]) -> Names:
        """A settings class reads its own variables, even where it is nested in another."""
        delimiter = config.get("env_nested_delimiter")
        return cls(config, [], [], delimiter, config.get("env_nested_max_split") or None)

    @property
    def can_be_split(self) -> bool:
        """Say whether the parts of this field have variables of their own."""
        return bool(self.variables and self.delimiter) and self.splits_left != 0

    def in_case(self, variable: str) -> str:
        return variable if self.config.get("case_sensitive") else variable.upper()

    def of_field(self, model: Any, name: str) -> Names:
        """Return the names of a field of the model that has these names."""
        words = aliases_of(model, name)
        splits_left = self.splits_left
        if self.is_field:
            splits_left = None if splits_left is None else splits_left - 1
            variables = self._nested_variables(words, is_last_split=splits_left == 0)
        else:
            variables = [self._prefix(model, name, word) + word for word in words]
        variables = [self.in_case(variable) for variable in variables]
        return Names(self.config, variables, self._flags(words), self.delimiter, splits_left, True)

    def _prefix(self, model: Any, name: str, word: str) -> str:
        role = "alias" if word in _aliases(model.model_fields[name]) else "variable"
        if self.config.get("env_prefix_target", "variable") in (role, "all"):
            return str(self.config.get("env_prefix", ""))
        return ""

    def _nested_variables(self, words: list[str], is_last_split: bool) -> list[str]:
        delimiter = self.delimiter or ""
        if not is_last_split:  # A word that holds the delimiter would be split, and never found.
            words = [word for word in words if delimiter not in word]
        return [outer + delimiter + word for word in words for outer in self.variables]

    def _flags(self, words: list[str]) -> list[str]:
        flags = []
        for outer in self.flags:
            stem = f"{outer}." if self.is_field else outer
            for word in words:
                flag = f"-{word}" if stem == "--" and len(word) == 1 else stem + word
                flags.append(flag.replace("_", "-") if self.config.get("cli_kebab_case") else flag)
        return flags


def aliases_of(model: Any, name: str) -> list[str]:
    """Return the words by which a model takes a field, the one that wins first."""
    field, config = model.model_fields[name], model.model_config
    if field.validation_alias is None or config.get("validate_by_alias") is False:
        return [name]
    words = _aliases(field)
    if config.get("populate_by_name") or config.get("validate_by_name"):
        words.append(name)
    return words


def _aliases(field: Any) -> list[str]:
    """Return the field's aliases, but for those that lead into another value's JSON."""
    alias = field.validation_alias
    if alias is None:
        return []
    paths = [getattr(choice, "path", [choice]) for choice in getattr(alias, "choices", [alias])]
    return [path[0] for path in paths if len(path) == 1]
