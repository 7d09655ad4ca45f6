"""The help of each of our flags in an argparse parser."""

from __future__ import annotations

from flagkit.base.text import escape
from flagkit.describe.describer import Describer
from flagkit.describe.info import SettingInfo
from flagkit.model import Binding, Program
from flagkit.model.fields import Command, Section
from flagkit.render import phrases
from flagkit.render.help_search import Search
from flagkit.render.help_words import (
    brief_notes,
    builtin_help,
    choices_too_long_to_name,
    details,
    first_sentence,
    in_brackets,
)
from flagkit.render.plain_text import flatten
from flagkit.render.prose import Block, blocks_of, spans_of


class ArgparseHelp:
    """`as_markup` asks for reStructuredText, which tools such as Sphinx read."""

    def __init__(self, program: Program, as_markup: bool) -> None:
        self._config_variable = program.options.config_variable
        self._env_prefix = program.options.env_prefix
        self._describer = Describer(program)
        self._as_markup = as_markup

    def of_flag(self, binding: Binding) -> str:
        """Return one flag's help, followed by its type, its default and its other facts."""
        if binding.setting is None:
            files = self._describer.optional_files()
            return escape(builtin_help(binding.role, files, self._config_variable))
        setting = self._describer.setting(binding.setting)
        # argparse runs lines together, and a stage could then be read as that of the gate before.
        gates = "; ".join(phrases.gate_lines(setting))
        facts = flatten(f"{_type(setting)} {details(setting)} {gates}")
        if not self._as_markup:
            return flatten(f"{setting['help']} {facts}")
        paragraphs = [_as_restructured_text(block) for block in blocks_of(setting["help"])]
        separator = " " if len(paragraphs) == 1 else "\n\n"
        return separator.join([*paragraphs, facts])

    def brief(self, binding: Binding) -> str:
        """Return one flag's first sentence, its type and its default."""
        if binding.setting is None:
            return first_sentence(phrases.BUILTIN_HELP[binding.role])
        setting = self._describer.setting(binding.setting)
        notes = in_brackets(brief_notes(setting))
        return flatten(f"{first_sentence(setting['help'])} {_type(setting)} {notes}")

    def mentions(self, word: str, binding: Binding, flags: list[str]) -> bool:
        search = Search(word, self._env_prefix, self._config_variable)
        if binding.setting is None:
            return search.finds_builtin(binding.role, flags)
        for field in binding.setting.lineage():
            is_section = isinstance(field, Section) and not isinstance(field, Command)
            if is_section and search.finds_section(self._describer.helps.of_field(field)):
                return True
        return search.finds_setting(self._describer.setting(binding.setting))


def _type(setting: SettingInfo) -> str:
    return "<choice>" if choices_too_long_to_name(setting) else f"<{setting['type']['name']}>"


def _as_restructured_text(block: Block) -> str:
    margin = " " * block.indent
    if block.is_code:
        lines = [f"{margin}    {escape(line)}" for line in block.text.split("\n")]
        return "\n".join([f"{margin}::", "", *lines])
    text = ""
    for piece, is_code in spans_of(flatten(block.text)):
        text += f"``{piece}``" if is_code else piece
    return margin + f"{block.marker} {text}".lstrip()
