"""Writes one program for each library, and the same input in the spelling that each takes.

A program has `count` sections of twelve settings. Each function in WRITERS yields its lines.
"""

import json

# A section's settings: name, type, default, the hand-written converter, and a value to give it.
SETTINGS = [
    ("workers", "int", "4", "int", 8),
    ("limit", "int", "50", "int", 20),
    ("ratio", "float", "0.5", "float", 0.25),
    ("name", "str", '"main"', "str", "other"),
    ("url", "str", '""', "str", "https://example.com"),
    ("debug", "bool", "False", "to_bool", True),
    ("cache", "bool", "True", "to_bool", False),
    ("wait", "timedelta", "timedelta(seconds=30)", "to_duration", "1m30s"),
    ("mode", "Mode", "Mode.off", "Mode", "force"),
    ("folder", "Path", 'Path("/tmp")', "Path", "/srv/app"),
    ("image", "str | None", "None", "str", "nginx"),
    ("zones", "list[str]", None, "to_list", ["a"]),
]
CONVERTERS = f"CONVERTERS = [{', '.join(f'({row[0]!r}, {row[3]})' for row in SETTINGS)}]"
COMMANDS = 5

HEAD = """\
import enum, os, sys
from datetime import timedelta
from pathlib import Path

class Mode(enum.Enum):
    off = "off"
    on = "on"
    force = "force"
"""

TO_DURATION = """
import re
def to_duration(text):
    units = {"h": 3600, "m": 60, "s": 1}
    return timedelta(seconds=sum(float(n) * units[u] for n, u in re.findall(r"([0-9.]+)(.)", text)))
"""

TAIL = """
if "BENCHMARK_SHOW" in os.environ:
    sections = [getattr(config, f"s{{number}}") for number in {sections}]
    print([getattr(section, name) for section in sections for name in {names}])
    print(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
"""

HAND_WRITTEN = """
def to_bool(value):
    return value if isinstance(value, bool) else {"true": True, "false": False}[value.lower()]

def to_list(value):
    return value if isinstance(value, list) else value.split(",")

if "_ARGCOMPLETE" in os.environ:
    import argcomplete
    argcomplete.autocomplete(parser)
args = vars(parser.parse_args())
with open(args["config"], "rb") as file:
    if args["config"].endswith(".yaml"):
        import yaml
        data = yaml.load(file, yaml.CSafeLoader)
    elif sys.version_info >= (3, 11):
        import tomllib
        data = tomllib.load(file)
    else:
        import tomli
        data = tomli.load(file)

def section(cls, prefix):
    values = {}
    for name, convert in CONVERTERS:
        value = args[f"{prefix}_{name}"]
        if value is None:
            value = os.environ.get(f"APP_{prefix}_{name}".upper(), data.get(prefix, {}).get(name))
        if value is not None:
            values[name] = convert(value)
    return cls(**values)
"""

PYDANTIC_ROOT = """
class Config(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="APP_", env_nested_delimiter="__", cli_parse_args=True, frozen=True,
        toml_file="config.toml",
    )

    @classmethod
    def settings_customise_sources(cls, settings_cls, init_settings, env_settings, **others):
        return env_settings, TomlConfigSettingsSource(settings_cls)
"""


def help_for(number, name):
    return f'"The {name} of section {number}."'


def classes(count, opening, field):
    """`field` gives the line that declares one setting."""
    for number in range(count):
        yield opening.format(f"S{number}")
        for name, hint, default, _, _ in SETTINGS:
            yield f"    {name}: {field(hint, default, help_for(number, name))}"


def attrs_root(count):
    yield "@attrs.frozen\nclass Config:"
    yield from (f"    s{number}: S{number} = S{number}()" for number in range(count))


def flagkit_sections(count, annotated=False):
    def field(hint, default, text):
        default = default or "attrs.Factory(list)"
        if annotated:
            return f"Annotated[{hint}, Flag({text})] = {default}"
        return f"{hint} = {default}\n    {text}"

    yield "from typing import Annotated\nimport attrs\nfrom flagkit import Flag, FlagSet"
    yield from classes(count, "@attrs.frozen\nclass {}:", field)


def flagkit(count, annotated=False):
    yield from flagkit_sections(count, annotated)
    yield from attrs_root(count)
    yield 'config = FlagSet(Config, "app").parse()'


def plain_field(hint, default, text):
    return f"{hint} = {default or 'attrs.Factory(list)'}"


def arguments(parser, sections):
    for number in sections:
        yield f'group = {parser}.add_argument_group("s{number}")'
        for name, *_ in SETTINGS:
            yield f'group.add_argument("--s{number}-{name}", help={help_for(number, name)})'


def hand_written(count, field=plain_field):
    yield f"import argparse\nimport attrs\n{TO_DURATION}"
    yield from classes(count, "@attrs.frozen\nclass {}:", field)
    yield from attrs_root(count)
    yield 'parser = argparse.ArgumentParser("app")\nparser.add_argument("--config", help="A file.")'
    yield from arguments("parser", range(count))
    yield HAND_WRITTEN
    yield CONVERTERS
    sections = (f"section(S{number}, 's{number}')" for number in range(count))
    yield f"config = Config({', '.join(sections)})"


def hand_written_annotated(count):
    """This shows what `Annotated` costs by itself. Its metadata is only a string."""
    yield "from typing import Annotated"
    yield from hand_written(
        count, lambda hint, default, text: plain_field(f"Annotated[{hint}, {text}]", default, text)
    )


def flagkit_commands(count):
    """The sections belong to five commands, as evenly as they can. The first command runs."""
    yield from flagkit_sections(count)
    for command in range(COMMANDS):
        yield f'@attrs.frozen\nclass C{command}:\n    "Command {command}."'
        yield from (f"    s{n}: S{n} = S{n}()" for n in range(command, count, COMMANDS))
    union = " | ".join(f"C{command}" for command in range(COMMANDS))
    yield f"@attrs.frozen\nclass Config:\n    command: Annotated[{union}, Flag(command=True)]"
    yield 'config = FlagSet(Config, "app").parse().command'


def hand_written_commands(count):
    yield f"import argparse\nimport attrs\n{TO_DURATION}"
    yield from classes(count, "@attrs.frozen\nclass {}:", plain_field)
    yield 'parser = argparse.ArgumentParser("app")'
    yield 'commands = parser.add_subparsers(dest="command", required=True)'
    for command in range(COMMANDS):
        yield f'@attrs.frozen\nclass C{command}:\n    "Command {command}."'
        yield from (f"    s{n}: S{n} = S{n}()" for n in range(command, count, COMMANDS))
        yield f'inner = commands.add_parser("c{command}", help="Command {command}.")'
        yield 'inner.add_argument("--config", help="A file.")'
        yield from arguments("inner", range(command, count, COMMANDS))
    yield "@attrs.frozen\nclass Config:\n    command: object"
    yield HAND_WRITTEN.replace("APP_", "APP_C0_").replace("data.get(", 'data["c0"].get(')
    yield CONVERTERS
    sections = (f"section(S{n}, 's{n}')" for n in range(0, count, COMMANDS))
    yield f"config = Config(C0({', '.join(sections)})).command"


def typed_settings(count):
    def field(hint, default, text):
        default = f"default={default}" if default else "factory=list"
        return f"{hint} = ts.option({default}, help={text})"

    yield "import attrs\nimport typed_settings as ts"
    yield from classes(count, "@attrs.frozen\nclass {}:", field)
    yield from attrs_root(count)
    yield 'loaders = ts.default_loaders("app", ["config.toml"], config_file_section=None)'
    yield "@ts.cli(Config, loaders)\ndef main(settings):\n    global config\n    config = settings"
    yield "main()"


def pydantic_settings(count):
    def field(hint, default, text):
        hint = "Annotated[timedelta, BeforeValidator(to_duration)]" if hint == "timedelta" else hint
        return f"{hint} = Field({default or 'default_factory=list'}, description={text})"

    yield "from typing import Annotated\nfrom pydantic import BaseModel, BeforeValidator, Field"
    yield "from pydantic_settings import BaseSettings, SettingsConfigDict, TomlConfigSettingsSource"
    yield TO_DURATION
    yield from classes(count, "class {}(BaseModel, frozen=True):", field)
    yield PYDANTIC_ROOT
    yield from (f"    s{number}: S{number} = S{number}()" for number in range(count))
    yield "config = Config()"


WRITERS = {
    "flagkit": flagkit,
    "hand-written": hand_written,
    "annotated": lambda count: flagkit(count, annotated=True),
    "typed-settings": typed_settings,
    "pydantic-settings": pydantic_settings,
    "hand-written-annotated": hand_written_annotated,
    "flagkit-commands": flagkit_commands,
    "hand-written-commands": hand_written_commands,
}


def sections_that_run(name, count):
    return range(0, count, COMMANDS if name.endswith("commands") else 1)


def source(name, count):
    tail = TAIL.format(sections=sections_that_run(name, count), names=[row[0] for row in SETTINGS])
    return "\n".join([HEAD, *WRITERS[name](count), tail])


def inputs(name, count):
    """Return arguments, variables and files. Some settings come from more than one of them.

    A quarter of the settings are in the file, a tenth are variables and a tenth are flags.
    """
    command = "c0" if name.endswith("commands") else None
    argv = [command] if command else []
    env, tables = {}, {}
    for number in sections_that_run(name, count):
        section = f"s{number}"
        for row, (setting, *_, value) in enumerate(SETTINGS):
            place = number * len(SETTINGS) + row
            if place % 4 == (number + 3) % 4:  # Each section has other settings in the file.
                tables.setdefault(section, {})[setting] = value
            if place % 10 == 8:
                env[variable(name, command, section, setting)] = as_text(name, value)
            if place % 10 == 3:
                argv.append(flag(name, section, setting, value))

    toml, yaml = "", ""
    for section, table in tables.items():
        toml += f"[{command}.{section}]\n" if command else f"[{section}]\n"
        yaml += f"{section}:\n"
        for setting, value in table.items():
            toml += f"{setting} = {json.dumps(value)}\n"
            yaml += f"  {setting}: {json.dumps(value)}\n"
    return argv, env, {"config.toml": toml, "config.yaml": yaml}


def as_text(name, value):
    if isinstance(value, list) and name != "pydantic-settings":
        return ",".join(value)
    return json.dumps(value).strip('"')


def variable(name, command, section, setting):
    prefix = f"APP_{command}_" if command else "APP_"
    separator = "__" if name == "pydantic-settings" else "_"
    return f"{prefix}{section}{separator}{setting}".upper()


def flag(name, section, setting, value):
    if name == "typed-settings" and isinstance(value, bool):
        return f"--{section}-{setting}" if value else f"--no-{section}-{setting}"
    separator = "." if name == "pydantic-settings" else "-"
    return f"--{section}{separator}{setting}={as_text(name, value)}"
