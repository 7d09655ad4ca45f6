"""A .env file. Its entries are variables, at the rank of a file."""

from __future__ import annotations

from flagkit.base import limits
from flagkit.base.disk import Content, PrivateBytes, decode
from flagkit.base.location import LoadContext, Location
from flagkit.formats import Malformed
from flagkit.formats.dotenv import parse_dotenv
from flagkit.model import Program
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
    entries: dict[str, tuple[str, str, Location]] = {}
    try:
        for variable, text, line in parse_dotenv(decode(content, limits.DOTENV_BYTES), faults):
            context.env_names.add(variable)
            where = location.at("", variable, line)
            if variable == program.options.config_variable:
                where.fail("a config file cannot name another; name both where this one is named")
            elif variable in entries and variables.binding_of(variable):
                where.fail(f"is also set on line {entries[variable][2].line}; keep one")
            elif variables.may_be_ours(variable):
                entries[variable] = variable, text, where
    except ValueError as error:
        faults.append(Malformed(str(error)))
    for fault in faults:
        location.at("", "", fault.line).fail(str(fault))
    source = variables.read(entries.values())
    if faults and not isinstance(content, FileNotFoundError):
        source.may_set = [setting for setting in program.settings if setting.variable]
    return source
