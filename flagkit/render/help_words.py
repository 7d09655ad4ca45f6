"""The words for one flag, which help, a host's help and the man page share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flagkit.base.text import count, listing, summary
from flagkit.describe import all_flags, is_switch
from flagkit.render import phrases
from flagkit.render.prose import blocks_of, spans_of

if TYPE_CHECKING:
    from flagkit.describe.info import GroupInfo, ProgramInfo, SettingInfo

_LONGEST_TYPE_NAME = 40
_LONGEST_BRIEF_NOTE = 60
_IDEOGRAPHIC_FULL_STOP = "\u3002"
_ABBREVIATIONS = ("e.g.", "i.e.", "etc.", "vs.", "cf.", "approx.", "incl.")


def usage(program: ProgramInfo, group: GroupInfo) -> str:
    words = ["[flags]"] if "flag" in program["sources"] else []
    commands = [section for section in group["sections"] if "command" in section]
    if commands:
        is_required = commands[0]["default"]["state"] == "required"
        words.append("<command>" if is_required else "[command]")
    if program["allow_positionals"]:
        words.append("[arguments]")
    return " ".join(words)


def synopsis(setting: SettingInfo, has_flags: bool = True) -> str:
    """Return the flags and the type. `has_flags` says whether the program reads flags at all."""
    if flags := flags_of(setting):
        return ", ".join(flags) + value_of(setting)
    note = " (no flag)" if has_flags else ""
    return setting["path"] + value_of(setting) + note


def flags_of(setting: SettingInfo) -> list[str]:
    return [*setting["flags"], *phrases.flags_for_false(setting)]


def value_of(setting: SettingInfo) -> str:
    """Return what follows a setting's name, such as ` <int>`."""
    name = setting["type"]["name"]
    if many := choices_too_long_to_name(setting):
        name = name.replace("|".join(many), "choice")
    if not setting["flags"] and not phrases.flags_for_false(setting):
        return f" <{name}>"
    if is_switch(setting):
        return ""
    if setting.get("counts"):
        return f"[=<{name}>]"
    return " <path>" if setting.get("has_file") else f" <{name}>"


def choices_too_long_to_name(setting: SettingInfo) -> list[str]:
    """Return the choices if they are too long to stand beside the flag."""
    info = setting["type"]
    return phrases.choices(info) if len(info["name"]) > _LONGEST_TYPE_NAME else []


def has_only_off_flags(setting: SettingInfo) -> bool:
    return "off_flags" in setting and not setting["flags"]


def _flag_rules(setting: SettingInfo) -> list[str]:
    """Where a bool has only off flags, its default note has said what they do."""
    return [] if has_only_off_flags(setting) else phrases.flag_rules(setting)


def default_note(setting: SettingInfo) -> str:
    """Return what holds if the setting is not given, unless that is not worth showing."""
    if has_only_off_flags(setting):
        # Beside `--plain`, "default: true" would read as if plain were the default.
        path = setting["path"]
        if setting["default"]["state"] == "value":
            return f"sets {path} to false; {path} is {phrases.default_text(setting)} by default"
        return "; ".join(filter(None, [f"sets {path} to false", _default(setting)]))
    return _default(setting)


def _default(setting: SettingInfo) -> str:
    if setting["default"]["state"] == "required":
        return phrases.default_words(setting)
    if phrases.has_empty_default(setting):
        return ""
    return f"default: {phrases.default_text_or_words(setting)}"


def facts(setting: SettingInfo, env_prefix: str | None = None) -> list[str]:
    """Return all but the default that an operator must know, in short phrases."""
    found = [
        *_flag_rules(setting),
        phrases.constraints(setting["type"]),
        *phrases.setting_rules(setting),
    ]
    if many := choices_too_long_to_name(setting):
        found.insert(0, f"choices: {', '.join(many)}")
    found.append(_variable_fact(setting, env_prefix))
    return [fact for fact in found if fact]


def _variable_fact(setting: SettingInfo, env_prefix: str | None) -> str:
    """With `env_prefix`, the page has given the rule for variables, so tell only an exception."""
    variables, flags = setting["variables"], setting["flags"]
    if env_prefix is not None and all_flags(setting) and not variables:
        return "no variable"
    if env_prefix is not None and flags:
        usual = env_prefix + flags[-1][2:].replace("-", "_").upper()
        if variables == [usual]:
            return ""
    return f"env: {listing(variables)}" if variables else ""


def details(setting: SettingInfo) -> str:
    """Return the default and the other facts in brackets, or nothing if there are none."""
    return in_brackets([default_note(setting), *facts(setting)])


def in_brackets(notes: list[str]) -> str:
    text = "; ".join(filter(None, notes))
    return f"({text})" if text else ""


def brief_notes(setting: SettingInfo) -> list[str]:
    """Return the default, and only those facts without which the flag would be misread."""
    if has_only_off_flags(setting):
        notes = [default_note(setting)]
    elif "text" in setting["default"]:
        notes = [_cut(_default(setting)), *phrases.flag_rules(setting)]
    else:
        notes = [_default(setting), *phrases.flag_rules(setting)]
    if many := choices_too_long_to_name(setting):
        notes.append(_cut(f"choices: {', '.join(many)}"))
    if "gates" in setting["type"]:
        notes.append(count(len(setting["type"]["gates"]), "gate"))
    if "deprecated" in setting:
        notes.append("deprecated")
    return notes


def _cut(note: str) -> str:
    return note if len(note) <= _LONGEST_BRIEF_NOTE else note[:_LONGEST_BRIEF_NOTE] + "..."


def first_sentence(help: str) -> str:
    """Return the first sentence of a help text, on one line."""
    if "\n" in help or "`" in help:
        return _first_sentence_of_markup(help)
    return help[: _end_of_sentence(help)]


def _first_sentence_of_markup(help: str) -> str:
    blocks = blocks_of(help)
    if not blocks:
        return ""
    text = ""
    for piece, is_code in spans_of(summary(blocks[0].text)):
        if is_code:
            text += f"`{piece}`"
        elif end := _end_of_sentence(piece):
            return text + piece[:end]
        else:
            text += piece
    # A colon would announce a list or an example that is left out here.
    return text.removesuffix(":") + "." if text.endswith(":") else text


def _end_of_sentence(text: str) -> int | None:
    """Return where the first sentence ends, if more text follows it."""
    if _IDEOGRAPHIC_FULL_STOP in text[:-1]:  # In Chinese and Japanese, no space follows it.
        return text.index(_IDEOGRAPHIC_FULL_STOP) + 1
    before = ""
    for piece in text.split(". ")[:-1]:
        before += piece + "."
        is_in_brackets = before.count("(") > before.count(")")
        last_word = before.rpartition(" ")[2].lstrip("(").lower()
        if not is_in_brackets and last_word not in _ABBREVIATIONS:
            return len(before)
        before += " "
    return None


def builtin_help(role: str, optional_files: list[str], config_variable: str | None) -> str:
    notes = in_brackets(builtin_notes(role, optional_files, config_variable))
    return f"{phrases.BUILTIN_HELP[role]} {notes}".rstrip()


def builtin_notes(role: str, optional_files: list[str], config_variable: str | None) -> list[str]:
    notes = []
    if role == "config" and optional_files:
        notes.append(f"default: {', '.join(optional_files)}")
    if role == "config" and config_variable:
        notes.append(f"env: {config_variable}")
    return notes
