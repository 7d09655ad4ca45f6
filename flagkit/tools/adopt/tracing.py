"""Names each setting whose default depends on a variable, on the machine or on the moment."""

from __future__ import annotations

import sys

from flagkit.base.text import listing
from flagkit.describe import all_flags
from flagkit.describe.info import ProgramInfo, SettingInfo
from flagkit.tools.adopt import machine
from flagkit.tools.adopt.building import add_difference, withhold_default
from flagkit.tools.adopt.flow import Flow
from flagkit.tools.adopt.watching import EVERY_VARIABLE, Declaration, Read, Watcher, is_call
from flagkit.tools.walking import settings_within


def add_variables(program: ProgramInfo, watcher: Watcher, reads_are_settings: bool) -> None:
    """Give a difference to each setting whose default depends on a variable.

    `reads_are_settings` is true for a module whose settings are the variables themselves.
    """
    if not any(isinstance(event, Read) for event in watcher.events):
        return
    flow = Flow()
    by_name: dict[str, set[str]] = {}  # The variables behind each flag, attribute or variable.
    for event in watcher.events:
        if isinstance(event, Declaration):
            variables = flow.into_declaration(event)
            for name in event.names:
                by_name.setdefault(name, set()).update(variables)
        else:
            if reads_are_settings:
                by_name.setdefault(event.name, set()).update(flow.into_default_of(event))
            flow.add(event)

    explained: set[str] = set()
    for setting in settings_within(program):
        attribute = setting["path"].rpartition(".")[2]
        flags = all_flags(setting)
        variables = set()
        for name in [*flags, attribute] if flags else setting["variables"]:
            variables |= by_name.get(name, set())
        if not flags and not reads_are_settings:  # It is a field, which a class's body assigns.
            variables |= flow.into_attribute(attribute)
        if "typer" in sys.modules:  # Its options are the parameters of a function.
            variables |= flow.into_parameter(attribute)
        for variable in sorted(variables):
            if is_call(variable):
                _add_call(setting, variable)
            elif variable == EVERY_VARIABLE:
                text = "its default came from a copy of os.environ, which the class does not read"
                add_difference(setting, "changed", text)
            else:
                _add_variable(setting, variable)
        explained.update(variables, setting["variables"])

    others = sorted({read.name for read in watcher.direct_reads()} - explained)
    if others:
        text = f"its own code reads {listing(others, 'and')}; see that no default depends on that"
        add_difference(program, "not compared", text)


def _add_call(setting: SettingInfo, call: str) -> None:
    if setting["default"]["state"] == "value":
        withhold_default(setting, f"it comes from {call}")


def _add_variable(setting: SettingInfo, variable: str) -> None:
    # Such a default may have been worked out from the value, so that it no longer looks like it.
    has_default = setting["default"]["state"] == "value"
    if machine.is_set(variable) and has_default:
        withhold_default(setting, f"it comes from the variable {variable}, which is set here")
    if variable not in setting["variables"]:
        text = f"its default came from the variable {variable}, which the class does not read"
        add_difference(setting, "changed", text, "variable", variable)
