"""If `flagkit diff` exits 0, whatever started the old release starts the new one alike."""

import copy
import json
import re
from collections import Counter

import attrs
from generated import LEAVES, Class, Commands, Container, Leaf, Program, seeds
from support import load, warnings, write

from flagkit import ConfigError, DeclarationError

MORE_LEAVES = [
    Leaf("Literal['a', 'b']", ["'a'"], ["a", "B"]),
    Leaf("Literal['a', 'b', 'B']", ["'a'"], ["a", "B"]),
    Leaf("Literal['a', 'b', 'c']", ["'a'"], ["a", "c"]),
    Leaf("int | Literal['5', 'auto']", ["1"], [5, 6]),
    Leaf("int | timedelta", ["1"], [0, "1s"]),
    Leaf("float | int", ["1"], [1, 0.5]),
    Leaf("set[int]", ["{1}"], [[1, 1], "2,3"]),
    Leaf("list[int]", ["[1]"], [[1, 1], "2,3"]),
    Leaf("list[str]", ["['a']"], [["a"], "b,c"]),
]
OPTIONS = [
    *({"min": limit} for limit in (0, 1, 5, "1s")),
    *({"max": limit} for limit in (5, 7, 100, "1h", "2h")),
    *({"max_length": limit} for limit in (1, 5)),
    *({"unit": unit} for unit in "sm"),
    *({name: True} for name in ("merge", "verbatim", "allow_empty", "hidden")),
    *({name: False} for name in ("split", "flag", "env", "key", "prefix")),
    {"pattern": "a"},
    {"deprecated": "why"},
    {"exclusive": "g"},
]


def mutate(program):
    """Change the program a little. Return the new name of each renamed field."""
    rng = program.rng
    cls = rng.choice([program.root, *program.classes])
    field = rng.choice(cls.fields)
    path = next(paths_of(program.root, field), None)  # This is None inside an object.
    change = rng.choice(
        ["option", "option", "type", "default", "optional", "add", "remove", "rename", "move"]
    )
    if isinstance(field.type, Commands) or field.name == "kind":
        field.default = rng.choice([None, field.type.value(rng)])
    elif change == "option":
        field.options = rng.choice([{}, field.options | rng.choice(OPTIONS), rng.choice(OPTIONS)])
    elif change == "type":
        kin = [
            t
            for t in program.leaves
            if set(re.findall(r"\w+", t.hint)) & set(re.findall(r"\w+", field.type.hint))
        ]
        field.type = rng.choice([*kin, rng.choice(program.leaves), Container("list", field.type)])
    elif change == "default":
        field.default = rng.choice([None, "None", field.type.value(rng), field.type.value(rng)])
    elif change == "optional":
        field.optional = not field.optional
    elif change == "add":
        at = program.classes.index(cls)
        later, program.classes = program.classes[at:], program.classes[:at]
        cls.fields.append(program.new_field(depth=1))
        program.classes += later
    elif change == "remove":
        cls.fields.remove(field)
        program.options |= {"removed": repr({path: "gone"})} if path and rng.random() < 0.8 else {}
    else:
        old_name, field.name = field.name, program.new_name()
        if change == "move" and not isinstance(field.type, Class):
            cls.fields.remove(field)
            rng.choice(program.classes[program.classes.index(cls) :]).fields.append(field)
        new_path = next(paths_of(program.root, field), None)
        if path and new_path and rng.random() < 0.8:
            program.options["renamed"] = repr({path: new_path})
        elif rng.random() < 0.5:
            field.options = field.options | {"name": old_name}
        return {old_name: field.name}
    return {}


def paths_of(cls, wanted):
    for field in cls.fields:
        if field is wanted:
            yield field.name
        elif isinstance(field.type, Commands):
            for member in field.type.members:
                yield from (f"{member.hint.lower()}.{path}" for path in paths_of(member, wanted))
        elif isinstance(field.type, Class):
            yield from (f"{field.name}.{path}" for path in paths_of(field.type, wanted))


def inputs(program):
    """Yield arguments, variables and a file that may load, each of them made from random data."""
    rng = program.rng
    for _ in range(10):
        argv, env = [], {"HOME": "/home/a"}
        for source in ("flag", "env"):
            for path, value in leaves_of(program.data(), program.root, ()):
                text = value if isinstance(value, str) else json.dumps(value)
                if rng.random() < 0.7:
                    continue
                if source == "env":
                    env["_".join(["app", *path]).upper()] = rng.choice(
                        [text, text, "", text + "\n"]
                    )
                elif path[0].startswith("my_") or path[0] in program.words:
                    argv.append(f"--{'-'.join(path[path[0] in program.words :])}={text}")
        words = program.words if argv or rng.random() < 0.7 else []
        yield [*words, *argv], env, {"c.json": json.dumps(program.data())}


def leaves_of(data, cls, path):
    groups = {field.name: field.type for field in cls.fields if isinstance(field.type, Class)}
    for field in (field for field in cls.fields if isinstance(field.type, Commands)):
        groups |= {member.hint.lower(): member for member in field.type.members}
    for key, value in data.items():
        if key in groups and isinstance(value, dict):
            yield from leaves_of(value, groups[key], (*path, key))
        elif key not in groups:
            yield (*path, key), value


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


def test_soundness(cli):
    seen = Counter()
    for seed in seeds(700):
        old = Program(seed, leaves=LEAVES + MORE_LEAVES * 2, post_inits=())
        if old.rng.random() < 0.5:
            field = old.rng.choice(old.rng.choice(old.classes).fields)
            field.options = field.options | old.rng.choice(OPTIONS)
        new = copy.deepcopy(old)
        renamed = mutate(new)
        try:
            before, after = old.run().flags, new.run().flags
        except (DeclarationError, TypeError, NameError):
            continue  # The change does not make a class.
        files = (
            write("old.json", before.docs("snapshot")),
            write("new.json", after.docs("snapshot")),
        )
        assert all(
            line.startswith("not compared")
            for line in cli("diff", files[0], files[0])[1].splitlines()
        )
        status, report = cli("diff", *files)
        seen[status] += 1
        excused = set(
            re.findall(
                r"my_f\d+", " ".join(re.findall(r"(?m)^not compared: \S+|\S+: removed", report))
            )
        )
        for argv, env, config in inputs(old) if status == 0 else ():
            try:
                loaded = load(before, *argv, env=env, files=config)
            except ConfigError:
                continue
            if "unknown variable" in str(warnings(loaded)):
                continue  # Any setting that is added may come to read such a variable.
            print(report, argv, env, config)
            try:
                now = dict(values_of(load(after, *argv, env=env, files=config).config))
            except ConfigError as error:
                assert "not compared" in report, error
                continue
            seen["loaded"] += 1
            names = {field.name for cls in new.classes for field in cls.fields}
            for (name, where), value in values_of(loaded.config):
                name = renamed.get(name, name)
                if name in names and not is_excused(name, excused, old):
                    assert now.get((name, where)) == value, name
    assert seen[0] > 100 and seen[1] > 100 and seen["loaded"] > 600, seen


def is_excused(name, excused, program):
    """Say whether the field, or one around it, was removed or was not compared."""
    outer = (
        field.name
        for cls in program.classes
        if any(inner.name == name for inner in cls.fields)
        for other in program.classes
        for field in other.fields
        if other is not cls and re.search(rf"\b{cls.hint}\b", field.type.hint)
    )
    return name in excused or any(is_excused(around, excused, program) for around in outer)
