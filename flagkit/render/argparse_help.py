"""The help of each of our flags in an argparse parser."""

from __future__ import annotations

from flagkit.base.text import escape
from flagkit.describe.describer import Describer
from flagkit.model import Binding, Program
from flagkit.render import phrases
from flagkit.render.help_words import builtin_help, choices_too_long_to_name, details
from flagkit.render.plain_text import flatten
from flagkit.render.prose import Block, blocks_of, spans_of


class ArgparseHelp:
    """`as_markup` asks for reStructuredText, which tools such as Sphinx read."""

    def __init__(self, program: Program, as_markup: bool) -> None:
        self._config_variable = program.options.config_variable
        self._describer = Describer(program)
        self._as_markup = as_markup

    def of_flag(self, binding: Binding) -> str:
        """Return one flag's help, followed by its type, its default and its other facts."""
        if binding.setting is None:
            files = self._describer.optional_files()
            return builtin_help(binding.role, files, self._config_variable)
        setting = self._describer.setting(binding.setting)
        name = "choice" if choices_too_long_to_name(setting) else setting["type"]["name"]
        facts = flatten(" ".join([f"<{name}>", details(setting), *phrases.gate_lines(setting)]))
        if not self._as_markup:
            return flatten(f"{setting['help']} {facts}")
        paragraphs = [_as_restructured_text(block) for block in blocks_of(setting["help"])]
        separator = " " if len(paragraphs) == 1 else "\n\n"
        return separator.join([*paragraphs, facts])


def _as_restructured_text(block: Block) -> str:
    margin = " " * block.indent
    if block.is_code:
        lines = [f"{margin}    {escape(line)}" for line in block.text.split("\n")]
        return "\n".join([f"{margin}::", "", *lines])
    text = ""
    for piece, is_code in spans_of(flatten(block.text)):
        text += f"``{piece}``" if is_code else piece
    return margin + f"{block.marker} {text}".lstrip()
