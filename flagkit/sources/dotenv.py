"""A .env file. Its entries are variables, at the rank of a file."""

from __future__ import annotations

import re

from flagkit.base import MAX_DOTENV_BYTES
from flagkit.base.disk import Content, PrivateBytes, decode
from flagkit.base.location import LoadContext, Location
from flagkit.base.text import shorten
from flagkit.formats import Malformed
from flagkit.formats.dotenv import Entry, parse_dotenv
from flagkit.model import Program
from flagkit.model.fields import Setting
from flagkit.sources import Source
from flagkit.sources.env import VariableReader


def dotenv_source(
    name: str, content: Content, program: Program, variables: VariableReader, context: LoadContext
) -> Source:
    """Return what a .env file gives. `name` is the file's name in messages."""
    location = Location(context, "file", name, private=isinstance(content, PrivateBytes))
    if not variables.is_on:
        location.fail("a .env file holds variables, and this program reads none")
        return Source()
    faults: list[Malformed] = []
    refused: list[Setting] = []
    entries: dict[str, tuple[str, str, Location]] = {}
    try:
        for entry in parse_dotenv(decode(content, MAX_DOTENV_BYTES), faults):
            variable = entry.name
            where = location.at("", variable, entry.line)
            binding = variables.binding_of(variable)
            context.other_variables.add(variable)
            if _refuses_shell_syntax(entry, variables, where):
                if binding and binding.setting:
                    refused.append(binding.setting)
            elif binding and binding.role == "config":
                where.fail("a config file cannot name another; name both where this one is named")
            elif variable in entries and binding:
                _, _, earlier = entries[variable]
                where.fail(f"is also set on line {earlier.line}; keep one")
            elif variables.may_be_ours(variable):
                entries[variable] = variable, entry.text, where
    except ValueError as error:
        faults.append(Malformed(str(error)))
    for fault in faults:
        location.at("", "", fault.line).fail(str(fault))
    source = variables.read(list(entries.values()))
    source.may_set += refused
    if faults and not isinstance(content, FileNotFoundError):
        source.may_set = [setting for setting in program.settings if setting.variable]
    return source


def _refuses_shell_syntax(entry: Entry, variables: VariableReader, where: Location) -> bool:
    """Report a line that means something else to a shell, and say whether it is refused.

    No message shows the value, which may be a secret.
    """
    binding = variables.binding_of(entry.name)
    field = binding.field if binding else None
    if entry.quote == "'" or (field and field.options.verbatim):
        return False
    location = where.at(binding.path if binding else "", where.key)

    if _seems_to_set_several(entry, variables):
        location.fail(
            "this line seems to set several variables; give each a line of its own, "
            "or put quotes around the value"
        )
        return True
    if field is None:
        return False

    if entry.quote and re.search(r"[\a\b\f\v]", entry.text):
        location.fail(
            "in double quotes, a backslash has made a control character here; use single quotes"
        )
        return True
    return _refuses_reference(entry.text, field.private or location.private, location)


def _seems_to_set_several(entry: Entry, variables: VariableReader) -> bool:
    """Say whether a line is like `A=1 B=2`, which sets two variables in a shell."""
    if entry.quote or "=" not in entry.text:
        return False
    others = re.findall(r"\s([A-Za-z_]\w*)=", entry.text)
    if others and entry.is_exported and variables.binding_of(entry.name):
        return True
    return any(variables.binding_of(name) for name in others)


def _refuses_reference(text: str, is_private: bool, location: Location) -> bool:
    """Warn of a `$NAME` that a shell would expand. Refuse a secret that is nothing else."""
    if "$" not in text:
        return False
    is_only_a_reference = re.fullmatch(r"\$([A-Za-z_]\w*|\{\w+(:?[-?][^}]*)?\})", text)
    if is_only_a_reference and is_private:
        location.fail(
            "the secret is a reference to a variable, and .env files are not expanded; "
            "give the value itself, in single quotes if it begins with $"
        )
        return True
    context = location.context
    for name in re.findall(r"\$\{?([A-Za-z_]\w*)", text):
        if is_only_a_reference or name in context.env or name in context.other_variables:
            shown = "NAME" if is_private else shorten(name)
            location.warn(
                f"${{{shown}}} stays as it is, since .env files are not expanded; "
                "write the value itself, or use single quotes"
            )
            break
    return False
