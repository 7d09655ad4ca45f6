"""Makes one setting of all the argparse actions that write to one attribute."""

from __future__ import annotations

import argparse
import re
from typing import Any, Literal

import attrs

from flagkit.describe.info import Remarks, SettingInfo
from flagkit.tools.adopt import building, machine
from flagkit.tools.adopt.argparse_flags import FlagScope
from flagkit.tools.adopt.argparse_types import (
    Shape,
    class_like,
    fit_default,
    make_list,
    shape_of_text,
)
from flagkit.tools.adopt.building import REQUIRED, add_difference

Behaviour = Literal[
    "store", "append", "extend", "count", "switch", "const", "append_const",
    "help", "version", "commands", "custom",
]  # fmt: skip

# An action is known by its `__call__`, so a subclass that only changes help or names is known too.
_BEHAVIOURS: dict[Any, Behaviour] = {
    argparse._StoreAction.__call__: "store",
    argparse._AppendAction.__call__: "append",
    argparse._ExtendAction.__call__: "extend",
    argparse._CountAction.__call__: "count",
    argparse.BooleanOptionalAction.__call__: "switch",
    argparse._StoreConstAction.__call__: "const",
    argparse._AppendConstAction.__call__: "append_const",
    argparse._HelpAction.__call__: "help",
    argparse._VersionAction.__call__: "version",
    argparse._SubParsersAction.__call__: "commands",
}

# flagkit's help shows each default by itself.
_DEFAULT_IN_HELP = re.compile(
    r"\s*[(\[]\s*defaults?( is| to)?[:= ]*['\"`]?%\(default\)[srdf]['\"`]?\s*[)\]]"
    r"|(^|(?<=\.))\s*default:\s*['\"`]?%\(default\)[srdf]['\"`]?\.?\s*$",
    re.IGNORECASE,
)


def behaviour_of(action: argparse.Action) -> Behaviour:
    if isinstance(action, argparse._SubParsersAction):
        return "commands"
    behaviour = _BEHAVIOURS.get(type(action).__call__, "custom")
    if behaviour == "const" and type(action.const) is bool:
        return "switch"
    return behaviour


@attrs.frozen
class Option:
    """The actions of one parser that have the same `dest`, in the order of their declaration."""

    parser: argparse.ArgumentParser
    actions: list[argparse.Action]

    @property
    def flags(self) -> list[str]:
        return [flag for action in self.actions for flag in action.option_strings]

    @property
    def default(self) -> Any:
        """The first action that has a default sets the attribute, and the others leave it alone."""
        for action in self.actions:
            if action.default is not argparse.SUPPRESS:
                return action.default
        return self.parser._defaults.get(self.actions[0].dest, argparse.SUPPRESS)

    @property
    def has_placeholder(self) -> bool:
        """Its default only says that no flag was given. None does that in the new class."""
        return self.default is argparse.SUPPRESS or type(self.default) is object

    @property
    def main(self) -> argparse.Action:
        """The action that decides the type. One that takes a value can give the most values."""
        with_value = [action for action in self.actions if action.nargs != 0]
        if with_value:
            return with_value[0]
        constants = [action for action in self.actions if behaviour_of(action) == "const"]
        return constants[0] if constants else self.actions[0]

    def function_of(self, action: argparse.Action) -> Any:
        """Return the `type` of an action. It may be a name that was registered on the parser."""
        if action.type is None:
            return str
        return self.parser._registry_get("type", action.type, action.type)

    def manner_of(self, action: argparse.Action) -> tuple[Any, ...]:
        """Actions with an equal manner differ in nothing but their flags."""
        behaviour = behaviour_of(action)
        if behaviour in ("switch", "count"):
            return (behaviour,)
        return (type(action).__call__, self.function_of(action), action.choices, action.nargs)


def setting_of(option: Option, path: str, scope: FlagScope) -> SettingInfo:
    main = option.main
    shape = _shape_of(option)
    # A flag that stores a constant cannot be carried over, since all such flags of ours are bools.
    is_constant = behaviour_of(main) in ("const", "append_const")
    carried: list[argparse.Action] = []
    lost: list[argparse.Action] = []
    for action in option.actions:
        is_carried = not is_constant and option.manner_of(action) == option.manner_of(main)
        (carried if is_carried else lost).append(action)

    claim = scope.claim(path, *_on_and_off_flags(carried))
    if is_constant:
        claim.flags.append(scope.claim_new_flag(path))
    if not shape.is_switch and behaviour_of(main) != "count":
        scope.with_value.update(claim.flags)
    info = building.setting(
        path,
        shape.hint(),
        shape.default,
        flags=claim.flags,
        off_flags=claim.off_flags,
        count=behaviour_of(main) == "count",
        hidden=all(action.help is argparse.SUPPRESS for action in option.actions),
        deprecated=_deprecation(option),
        **shape.options,
    )
    if shape.unfit_default:
        building.withhold_default(info, shape.unfit_default)
    if shape.cls is float and type(shape.default) is int and "data" in info["default"]:
        info["default"]["data"] = shape.default  # It stays a whole number, as it was.
    info["help"] = _help_of(option, carried or lost, info)

    copy_differences(shape.remarks, info)
    for loss in claim.losses:
        add_difference(info, "breaking", loss)
    for action in lost:
        add_difference(info, "breaking", _loss_of(action, info))
    for action in option.actions:
        _add_losses_of_configargparse(action, info)
    return info


def _add_losses_of_configargparse(action: argparse.Action, info: SettingInfo) -> None:
    """ConfigArgParse is a subclass of argparse that marks its actions with these attributes."""
    variable = getattr(action, "env_var", None)
    if variable:
        text = f"it was also set by the variable {variable}, which the class does not read"
        add_difference(info, "breaking", text, "variable", variable)
    if getattr(action, "is_config_file_arg", False):
        add_difference(info, "breaking", "the file that it names is no longer read")


def copy_differences(source: Remarks, target: Remarks) -> None:
    for difference in source.get("differences", []):
        target.setdefault("differences", []).append(difference)


def _on_and_off_flags(actions: list[argparse.Action]) -> tuple[list[str], list[str]]:
    on: list[str] = []
    off: list[str] = []
    for action in actions:
        for flag in action.option_strings:
            if isinstance(action, argparse.BooleanOptionalAction):
                # Since Python 3.15 it lists its off flags, and `-name` has one too.
                is_off = flag.startswith("--no-") or flag in vars(action).get(
                    "neg_option_strings", ()
                )
            else:
                is_off = behaviour_of(action) == "switch" and action.const is False
            (off if is_off else on).append(flag)
    return on, off


def _deprecation(option: Option) -> str:
    # Actions have this attribute since Python 3.13.
    is_deprecated = all(getattr(action, "deprecated", False) for action in option.actions)
    return "it may be removed in a later release" if is_deprecated else ""


def _loss_of(action: argparse.Action, info: SettingInfo) -> str:
    """Say what a flag did that is not carried over, and what to write in its place."""
    flags = "/".join(action.option_strings)
    is_constant = behaviour_of(action) in ("const", "append_const", "switch")
    if not is_constant or type(action.const) not in (str, int, float, bool):
        return f"{flags} is not carried over: it set the same attribute in another way"
    value = "its value" if info.get("private") else machine.scrubbed(repr(action.const))
    if not info["flags"] or action.nargs != 0 or info.get("counts"):
        return f"{flags} is not carried over: it stored {value}"
    return f"{flags} is not carried over: it stored {value}, which {info['flags'][-1]} now takes"


# Types


def _shape_of(option: Option) -> Shape:
    main = option.main
    behaviour = behaviour_of(main)
    default = None if option.has_placeholder else option.default
    if behaviour == "count":
        shape = Shape(int)
    elif behaviour == "switch":
        shape = Shape(bool, is_switch=True)
    elif behaviour in ("const", "append_const"):
        shape = _shape_of_constants(option)
    elif main.nargs == 0:
        shape = Shape(bool, is_switch=True)
    else:
        shape = _shape_of_arguments(option, default)

    if behaviour == "custom":
        text = f"the action {type(main).__name__} handled it; now the value is only stored"
        add_difference(shape.remarks, "changed", text)
    if behaviour == "count" and default is not None and type(default) is not int:
        shape.unfit_default = "a count must begin at a whole number"
    elif any(action.required for action in option.actions) and behaviour != "count":
        shape.default = REQUIRED
    else:
        fit_default(shape, default)
    if behaviour in ("append", "extend", "append_const") and default:
        text = "its flags added to the default, and now replace it"
        add_difference(shape.remarks, "changed", text)
    return shape


def _shape_of_constants(option: Option) -> Shape:
    shape = Shape(class_like(option.main.const))
    if behaviour_of(option.main) == "append_const":
        make_list(shape)
    return shape


def _shape_of_arguments(option: Option, default: Any) -> Shape:
    action = option.main
    behaviour = behaviour_of(action)
    takes_one = action.nargs in (None, argparse.OPTIONAL)
    is_list = behaviour in ("append", "extend") or not takes_one
    sample = default
    if is_list and isinstance(default, (list, tuple)) and default:
        sample = default[0]
    shape = shape_of_text(action, option.function_of(action), sample)
    if is_list:
        make_list(shape)

    if action.nargs == argparse.OPTIONAL:
        text = 'its value could be left out (nargs="?"), and now must be given'
        add_difference(shape.remarks, "breaking", text)
    elif not takes_one:
        text = f"it had nargs={action.nargs!r}; now each flag takes one item, and they add up"
        add_difference(shape.remarks, "breaking", text.replace("'", '"'))
    elif behaviour == "extend":
        text = 'action="extend" added each part of a value; now the value is one item'
        add_difference(shape.remarks, "changed", text)
    return shape


# Help


def _help_of(option: Option, actions: list[argparse.Action], info: SettingInfo) -> str:
    """Return the help of the first action that has some, with its placeholders filled in."""
    for action in actions:
        if action.help and action.help is not argparse.SUPPRESS:
            return _filled_in(option, action, info)
    return ""


def _filled_in(option: Option, action: argparse.Action, info: SettingInfo) -> str:
    # The text comes from the description, which has no default that is private or of this machine.
    default = info["default"]
    values = {
        **{name: value for name, value in vars(action).items() if type(value) in (str, int, float)},
        "prog": option.parser.prog,
        "default": default["text"] if default["state"] == "value" else "not set",
        "choices": ", ".join(info["type"].get("choices", [])) or "its choices",
        "type": info["type"]["name"],
    }
    text = filled_in(_DEFAULT_IN_HELP.sub("", str(action.help)), values)
    is_withheld = default["state"] in ("private", "computed")
    if is_withheld and isinstance(option.default, str) and option.default:
        # The program may have put the default into its help by itself.
        text = re.sub(rf"(?<!\w){re.escape(option.default)}(?!\w)", "...", text)
    return machine.scrubbed(" ".join(text.split()))


def filled_in(text: str, values: dict[str, Any]) -> str:
    """Replace `%(name)s` and `%%`. Any other `%` stays, though argparse could not show it."""

    def replacement(match: re.Match[str]) -> str:
        return "%" if match[0] == "%%" else str(values.get(match[1], match[0]))

    return re.sub(r"%%|%\((\w+)\)[-+#0-9.]*[a-z]", replacement, text)
