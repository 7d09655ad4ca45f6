"""A .env file. Its entries are variables, at the rank of a file."""

from __future__ import annotations

import re

from flagkit.base import limits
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
    location = Location(context, "file", name, private=isinstance(content, PrivateBytes))
    if not variables.is_on:
        location.fail("a .env file holds variables, and this program reads none")
        return Source()
    faults: list[Malformed] = []
    refused: list[Setting] = []
    entries: dict[str, tuple[str, str, Location]] = {}
    try:
        for entry in parse_dotenv(decode(content, limits.DOTENV_BYTES), faults):
            variable, text = entry.name, entry.text
            where = location.at("", variable, entry.line)
            binding = variables.binding_of(variable)
            context.other_variables.add(variable)
            if _refuses_shell_syntax(entry, variables, where):
                refused += [binding.setting] if binding and binding.setting else []
            elif binding and binding.role == "config":
                where.fail("a config file cannot name another; name both where this one is named")
            elif variable in entries and binding:
                where.fail(f"is also set on line {entries[variable][2].line}; keep one")
            elif variables.may_be_ours(variable):
                entries[variable] = variable, text, where
    except ValueError as error:
        faults.append(Malformed(str(error)))
    for fault in faults:
        location.at("", "", fault.line).fail(str(fault))
    source = variables.read(entries.values())
    source.may_set += refused
    if faults and not isinstance(content, FileNotFoundError):
        source.may_set = [setting for setting in program.settings if setting.variable]
    return source


def _refuses_shell_syntax(entry: Entry, variables: VariableReader, where: Location) -> bool:
    """Report what a shell would read otherwise than a .env file is read. No value is shown."""
    binding = variables.binding_of(entry.name)
    field = binding.field if binding else None
    if entry.quote == "'" or (field and field.options.verbatim):
        return False
    location = where.at(binding.path if binding else "", where.key)

    if not entry.quote:
        for name in re.findall(r"\s([A-Za-z_]\w*)=", entry.text):
            is_ours = variables.binding_of(name) is not None
            if is_ours or (binding and entry.is_exported):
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
    is_reference = re.fullmatch(r"\$([A-Za-z_]\w*|\{\w+(:?[-?][^}]*)?\})", entry.text)
    if is_reference and (field.private or location.private):
        location.fail(
            "the secret is a reference to a variable, and .env files are not expanded; "
            "give the value itself, in single quotes if it begins with $"
        )
        return True
    context = location.context
    for name in re.findall(r"\$\{?([A-Za-z_]\w*)", entry.text):
        if is_reference or name in context.env or name in context.other_variables:
            shown = "NAME" if field.private or location.private else shorten(name)
            location.warn(
                f"${{{shown}}} stays as it is, since .env files are not expanded; "
                "write the value itself, or use single quotes"
            )
            break
    return False
