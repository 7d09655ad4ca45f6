"""If `flagkit diff` exits 0, whatever started the old release starts the new one alike.

The author's own code (factories, converters, validators and parsers) is the same in both releases,
so a line that says "not compared" excuses nothing here.
"""

import copy
import json
import re
import sys
from collections import Counter

import attrs
from generated import (
    HEAD,
    LEAVES,
    WHOLE_FIELDS,
    Class,
    Commands,
    Container,
    Leaf,
    Program,
    Tagged,
    seeds,
)
from support import load, warnings

from flagkit import ConfigError, DeclarationError
from flagkit.describe import all_flags, is_switch

OWN_TYPES = """
@attrs.frozen
class Words:
    text: str

    @classmethod
    def parse(cls, text):
        return cls(text.lower())

    def __str__(self):
        return self.text

# Help gives these the same names as two of our types.
OwnDuration = type("Duration", (Words,), {})
OwnUrl = type("Url", (Words,), {})

def not_13(instance, attribute, value):
    if value == 13:
        raise ValueError("unlucky")
"""
# A type is often changed to another of its row.
FAMILIES = [
    [
        Leaf("Literal['a', 'b']", ["'a'"], ["a", "B"]),
        Leaf("Literal['a', 'b', 'B']", ["'a'"], ["a", "B"]),
        Leaf("Literal['a', 'b', 'c']", ["'a'"], ["a", "c"]),
    ],
    [
        Leaf("int", ["1"], [0, 5]),
        Leaf("int | Literal['5', 'auto']", ["1"], [5, 6]),
        Leaf("int | timedelta", ["1"], [0, "1s"]),
        Leaf("float | int", ["1", "1.0"], [1, 0.5]),
    ],
    [
        Leaf("timedelta", ["timedelta(minutes=5)"], ["5m", "1h"]),
        Leaf("OwnDuration", ["OwnDuration('5m')"], ["5m", "1H"]),
        Leaf("timedelta | str", ["'5m'", "timedelta(minutes=5)"], ["5m", 30, "x"]),
        Leaf("timedelta | OwnUrl", ["timedelta(minutes=5)"], ["5m", 30]),
    ],
    [
        Leaf("Url", ["Url('https://a')"], ["https://B"]),
        Leaf("OwnUrl", ["OwnUrl('https://a')"], ["https://B"]),
    ],
    [
        Leaf("set[int]", ["{1}"], [[1, 1], "2,3"]),
        Leaf("list[int]", ["[1]"], [[1, 1], "2,3"]),
        Leaf("list[int | None]", ["[1]"], [[1, None], "2,3"]),
        Leaf("list[str]", ["['a']"], [["a"], "b,c"]),
    ],
    [
        Leaf("dict[str, int]", ["{'a': 1}"], [{"a": None}, {"b": 2}, "c=3"]),
        Leaf("dict[str, int | None]", ["{'a': 1}"], [{"a": None}, {"b": 2}]),
    ],
    [
        Leaf("bool", ["False"], [True, False]),
        Leaf("str", ["'a'"], ["a", "-Xmx1g", "null"]),
        Leaf("Annotated[Path, Flag(exists=True)]", ["Path('.')", "Path('nowhere')"], ["."]),
    ],
]
KIN = {leaf.hint: family for family in FAMILIES for leaf in family}
ALL_LEAVES = LEAVES + [leaf for family in FAMILIES for leaf in family] * 2
WITH_OWN_CODE = [
    Leaf("int", ["1"], [2, 13], "validator=not_13"),
    Leaf("str", ["'A'"], ["B", "c"], "converter=str.lower"),
    *(leaf for leaf in WHOLE_FIELDS if not leaf.field),
]

# The options for any setting, and those for a type whose hint matches a pattern.
OPTIONS = {
    "": [
        *({name: True} for name in ("hidden", "allow_empty")),
        *({name: False} for name in ("flag", "env", "key")),
        *({"short": letter} for letter in "abcdefg"),
        *({"env": name} for name in ("ONE", "TWO", ("THREE", "FOUR"), ("FOUR", "THREE"))),
        *({"flag": flags} for flags in (("--one", "--two"), ("--two", "--one", "-y"), "--one")),
        {"deprecated": "why"},
    ],
    r"^(int|float)": [{"min": 0}, {"min": 1}, {"max": 7}, {"max": 100}],
    r"^int$": [{"count": True}],
    r"^timedelta": [{"unit": "s"}, {"unit": "m"}, {"min": "1s"}, {"max": "2h"}],
    r"^(str|list|dict)": [{"max_length": 2}, {"max_length": 5}],
    r"^str": [{"verbatim": True}, {"pattern": "a"}],
    r"^(list|set|dict)": [{"split": False}, {"separator": ","}, {"separator": " "}],
    r"^dict": [{"merge": True}],
    r"^bool": [{"exclusive": "g"}, {"off_flag": "--off"}, {"off_flag": ("--off", "-x")}],
}


class Release(Program):
    """A program that can be changed a little, in the ways that an author changes one."""

    def __init__(self, seed):
        super().__init__(
            seed, leaves=ALL_LEAVES, whole_fields=WITH_OWN_CODE, post_inits=(), commands=False
        )
        self.options.pop("defaults", None)
        self.renamed, self.removed = {}, {}
        self.new_names = {}  # The name that each renamed field has now.
        if self.rng.random() < 0.5:
            self._add_commands()
        if self.rng.random() < 0.15:
            self.options["allow_positionals"] = "True"

    def new_field(self, depth):
        field = super().new_field(depth)
        # A factory for a whole instance would hide each change to the defaults of its class.
        field.is_factory = field.is_factory and isinstance(field.type, Leaf)
        return field

    def source(self):
        self.options |= {"renamed": repr(self.renamed), "removed": repr(self.removed)}
        return super().source().replace(HEAD, HEAD + OWN_TYPES)

    def changed(self, changes):
        """Return a copy with one more change, and its FlagSet, if the change makes a class."""
        other = copy.deepcopy(self, {id(self.rng): self.rng} | {id(t): t for t in SHARED})
        change = self.rng.choice(changes)
        fits = ONLY_FOR.get(change, lambda program, cls, field: field.name != "kind")
        places = [(c, field) for c in other.classes for field in c.fields if fits(other, c, field)]
        if not places:
            return None
        cls, field = self.rng.choice(places)
        if isinstance(field.type, Commands):
            field.default = self.rng.choice([None, field.type.value(self.rng)])
        else:
            change(other, cls, field)
        try:
            return other, other.run().flags
        except (DeclarationError, TypeError, NameError):
            return None

    def path_of(self, field):
        """This is None inside an object."""
        return next(paths_of(self.root, field), None)

    def edit_defaults(self, pattern, replacement):
        for cls in self.classes:
            for field in cls.fields:
                field.default = field.default and re.sub(pattern, replacement, field.default)


SHARED = [ALL_LEAVES, *ALL_LEAVES, *WITH_OWN_CODE]  # These never change, so they are not copied.


def add_options(program, cls, field):
    if isinstance(field.type, Class):
        field.options = field.options | program.rng.choice([{"prefix": False}, {"hidden": True}])
        return
    fitting = [OPTIONS[pattern] for pattern in OPTIONS if re.search(pattern, field.type.hint)]
    for _ in range(program.rng.randint(1, 3)):
        field.options = field.options | program.rng.choice(program.rng.choice(fitting))


def add_short_flag(program, cls, field):
    field.options = field.options | {"short": program.rng.choice("ijklmnopqr")}


def drop_option(program, cls, field):
    if field.options:
        dropped = program.rng.choice(list(field.options))
        field.options = {name: value for name, value in field.options.items() if name != dropped}


def fields_in(type):
    """Yield the fields of each class in a type, at any depth."""
    if isinstance(type, Class):
        for field in type.fields:
            yield field
            yield from fields_in(field.type)
    elif isinstance(type, Container):
        yield from fields_in(type.item)
    elif isinstance(type, Tagged):
        for member in type.members:
            yield from fields_in(member)


def has_own_code(field):
    """A default that holds objects is computed too, if one of their fields has a factory."""
    inner = [] if isinstance(field.type, Class) else fields_in(field.type)
    return any(part.is_factory or part.type.field for part in (field, *inner))


def change_type(program, cls, field):
    if not has_own_code(field):
        others = [program.rng.choice(ALL_LEAVES), Container("list", field.type)]
        field.type = program.rng.choice(KIN.get(field.type.hint, others))
        if field.default not in (None, "None"):
            field.default = field.type.value(program.rng)


def change_default(program, cls, field):
    if not has_own_code(field):
        value = field.type.value(program.rng)
        field.default = program.rng.choice([None, "None", value, value, value])


def change_optional(program, cls, field):
    if not has_own_code(field):
        field.optional = not field.optional


def add(program, cls, field):
    at = program.classes.index(cls)
    later, program.classes = program.classes[at:], program.classes[:at]
    cls.fields.append(program.new_field(depth=1))
    program.classes += later


def remove(program, cls, field):
    path = program.path_of(field)
    cls.fields.remove(field)
    if path:
        program.removed[path] = "gone"
        if "short" in field.options:
            program.removed["-" + field.options["short"]] = "gone"


def rename(program, cls, field, new_class=None):
    path, old_name = program.path_of(field), field.name
    field.name = program.new_name()
    program.new_names[old_name] = field.name
    if new_class:
        cls.fields.remove(field)
        new_class.fields.append(field)
    else:
        program.edit_defaults(rf"\b{old_name}=", f"{field.name}=")
    new_path = program.path_of(field)
    if path and new_path and program.rng.random() < 0.85:
        program.renamed[path] = new_path
    else:
        field.options = field.options | {"name": old_name}


def move(program, cls, field):
    later_classes = program.classes[program.classes.index(cls) + 1 :]
    rename(program, cls, field, program.rng.choice(later_classes))


def add_unit(program, cls, field):
    field.options = field.options | {"unit": "s"}


def rename_exactly(program, cls, field):
    """Give a setting another flag, letter or variable, and keep the old one by its exact name."""
    path = program.path_of(field)
    if not path or isinstance(field.type, Class):
        return
    number = program.new_name().removeprefix("my_f")
    words = [part for part in path.split(".") if part.startswith("my_")]
    old_names = {
        "env": field.options.get("env", "APP_" + path.replace(".", "_").upper()),
        "flag": field.options.get("flag", "--" + "-".join(words).replace("_", "-")),
        "short": "short" in field.options and "-" + field.options["short"],
    }
    new_names = {"env": f"EXACT_{number}", "flag": f"--exact{number}", "short": "z"}
    option = program.rng.choice(list(old_names))
    if isinstance(old_names[option], str):
        program.renamed[old_names[option]] = path
        field.options = field.options | {option: new_names[option]}


# These changes apply to few fields, so a field that is chosen blindly would seldom try them.
ONLY_FOR = {
    move: lambda program, cls, field: (
        cls is not program.root and program.path_of(field) and not isinstance(field.type, Class)
    ),
    add_unit: lambda program, cls, field: field.type.hint.startswith("timedelta |"),
}
BEFORE_THE_OLD_RELEASE = [add_options, add_options, add_short_flag, add_short_flag, rename, remove]
CHANGES = [
    *(add_options, drop_option, change_type, change_default, change_optional, add, add_unit),
    *(remove, rename, rename_exactly, move) * 2,
]


def name_of(field):
    return field.options.get("name", field.name)


def paths_of(cls, wanted):
    for field in cls.fields:
        if field is wanted:
            yield name_of(field)
        elif isinstance(field.type, Commands):
            for member in field.type.members:
                yield from (f"{member.hint.lower()}.{path}" for path in paths_of(member, wanted))
        elif isinstance(field.type, Class):
            yield from (f"{name_of(field)}.{path}" for path in paths_of(field.type, wanted))


def settings_in(group, words=()):
    """Yield each setting of a snapshot, with the words of the commands that it belongs to."""
    for setting in group["settings"]:
        yield setting, words
    for section in group["sections"]:
        inner = (*words, section["command"]) if "command" in section else words
        yield from settings_in(section, inner)


def nulls_in(group, rng):
    """Return a file that has null for some sections."""
    keyed = [section for section in group["sections"] if "key" in section]
    return {s["key"]: None if rng.random() < 0.5 else nulls_in(s, rng) for s in keyed}


def inputs(program, snapshot):
    """Yield arguments, variables and files that may load, each of them made from random data."""
    rng = program.rng
    types = {name_of(field): field.type for cls in program.classes for field in cls.fields}
    commands = [section["command"] for section in snapshot["sections"] if "command" in section]

    def text_for(setting):
        type = types[setting["path"].rpartition(".")[2]]
        if type.hint == "str" and commands and rng.random() < 0.5:
            return rng.choice(commands)
        data = type.data(rng)
        return data if isinstance(data, str) else json.dumps(data)

    for _ in range(12):
        words = [rng.choice(commands)] if commands and rng.random() < 0.7 else []
        before, after, env = [], [], {"HOME": "/home/a"}
        for setting, own_words in settings_in(snapshot):
            old_names = [s for s in snapshot["old_spellings"] if s["path"] == setting["path"]]
            flags = all_flags(setting) + [s["name"] for s in old_names if s["source"] == "flag"]
            variables = setting["variables"] + [
                s["name"] for s in old_names if s["source"] == "env"
            ]
            for variable in variables:
                if rng.random() < 0.15:
                    text = text_for(setting)
                    env[variable] = rng.choice([text, text, text + "\n", ""])
            if not flags or (own_words and words and list(own_words) != words):
                continue
            for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
                flag, text = rng.choice(flags), text_for(setting)
                stands_alone = is_switch(setting) or "counts" in setting
                apart = [flag] if stands_alone else [flag, text]
                place = after if own_words else rng.choice([before, after])
                place += rng.choice([[f"{flag}={text}"], apart])
        for spelling in snapshot["old_spellings"]:
            if (spelling["source"], spelling["role"]) == ("flag", "removed") and rng.random() < 0.2:
                before += rng.choice([[spelling["name"]], [spelling["name"], "x"]])
        if snapshot["allow_positionals"] and rng.random() < 0.5:
            after.append(rng.choice(["file", *commands]))
        files = {"1.json": json.dumps(program.data())}
        if rng.random() < 0.4:
            files["2.json"] = json.dumps(nulls_in(snapshot, rng))
        yield [*before, *words, *after], env, files


def values_of(value, name="", where=()):
    """Yield each plain value by the name of its field, which is unique, and its place in lists."""
    if attrs.has(type(value)) and type(value).__name__.startswith("C"):
        yield (name, where), type(value).__name__
        for field in attrs.fields(type(value)):
            yield from values_of(
                getattr(value, field.name),
                field.name,
                (*where, type(value).__name__) if field.name == "kind" else where,
            )
    elif isinstance(value, dict | list | tuple) and value:
        yield (name, where), len(value)
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from values_of(item, name, (*where, key))
    else:
        yield (
            (name, where),
            repr(value).replace("()", "[]") if not hasattr(value, "value") else str(value.value),
        )


def with_changes(release, flags, changes, count):
    for _ in range(count):
        release, flags = release.changed(changes) or (release, flags)
    return release, flags


def test_soundness(cli, monkeypatch):
    seen = Counter()
    for seed in seeds(220):
        first = Release(seed)
        old, before = with_changes(first, None, BEFORE_THE_OLD_RELEASE, 3)
        if before is None:
            continue
        old.new_names = {}
        snapshot = json.loads(before.docs("snapshot"))
        monkeypatch.setattr(sys.modules[__name__], "OLD", before, raising=False)
        status, report = cli("diff", f"{__name__}:OLD", f"{__name__}:OLD")
        assert status == 0 and all(line.startswith("not compared") for line in report.splitlines())
        starts = list(starts_of(before, inputs(old, snapshot)))

        # A change that passes is kept, so that the next one is made on top of it.
        new, kept = old, 0
        for _ in range(6 if starts else 0):
            candidate, after = with_changes(new, None, CHANGES, 1)
            if after is None or candidate.source() == new.source():
                continue
            monkeypatch.setattr(sys.modules[__name__], "NEW", after, raising=False)
            status, report = cli("diff", f"{__name__}:OLD", f"{__name__}:NEW")
            if status != 0:
                seen["refused"] += 1
                continue
            new, kept = candidate, kept + 1
            print(seed, old.source(), new.source(), report)
            for start in starts:
                assert_starts_alike(start, new, after)
            seen["judged"] += 1
            seen["starts"] += len(starts)
            if kept > 1:
                seen["with several changes"] += 1
            if "not compared" in report:
                seen["with own code"] += 1
    print(seen)
    assert seen["judged"] > 200 and seen["refused"] > 100 and seen["starts"] > 1000, seen
    assert seen["with several changes"] > 80 and seen["with own code"] > 80, seen


def starts_of(flags, all_inputs):
    for argv, env, files in all_inputs:
        try:
            loaded = load(flags, *argv, env=env, files=files)
        except ConfigError:
            continue
        # Any setting that is added may come to read an unknown variable.
        if "unknown variable" not in str(warnings(loaded)):
            yield argv, env, files, loaded


def assert_starts_alike(start, new, flags):
    argv, env, files, old_loaded = start
    print(argv, env, files)
    loaded = load(flags, *argv, env=env, files=files)
    assert loaded.positionals == old_loaded.positionals
    now, names = dict(values_of(loaded.config)), {field.name for field in fields_in(new.root)}
    for (name, where), value in values_of(old_loaded.config):
        while name in new.new_names:
            name = new.new_names[name]
        if name in names:
            assert now.get((name, where)) == value, name
