"""Promises that hold for any class, tried on generated ones."""

import contextlib
import json
import random
import re
import sys
from collections import Counter

import attrs
import pytest
from generated import CANARY, FROM_THE_MACHINE, MACHINE, PIN, SECRETS, Class, Program, Tagged, seeds
from jsonschema import Draft7Validator
from support import load, parse, write

from flagkit import ConfigError, DeclarationError, FlagSet
from flagkit.tools.main import main

HOME = {"HOME": "/home/operator"}
DOCS = ["markdown", "man", "schema", "toml", "yaml", "snapshot"]


# A DeclarationError about a default instance offers a factory in its place.
FACTORY = r"(attrs\.Factory\(|default_factory=)"

pytestmark = pytest.mark.parametrize("dataclasses", [False, True], ids=["attrs", "dataclasses"])


def loads(program, flags, count=4):
    """Load from two random files, several times. Input that the class refuses is passed over."""
    for _ in range(count):
        files = {f"in/{name}.json": json.dumps(program.data()) for name in "ab"}
        print(files)
        with contextlib.suppress(ConfigError, DeclarationError):
            yield load(flags, *program.words, env=HOME, files=files)


def programs(count, **options):
    """Yield each program that can be declared, with its module."""
    for seed in seeds(count):
        program = Program(seed, **options)
        try:
            yield program, program.run()
        except DeclarationError as error:
            assert re.search(FACTORY, str(error))


def test_a_dump_loads_back_equal_but_for_what_it_says_it_left_out(dataclasses):
    seen = Counter()
    for program, module in programs(250, extra=SECRETS[:2], dataclasses=dataclasses):
        schema = Draft7Validator(json.loads(module.flags.docs("schema")))
        for loaded in list(loads(program, module.flags)):
            for format in ("yaml", "toml", "json"):
                try:
                    text = loaded.dump(format)
                except ConfigError as error:
                    is_null = format == "toml" and "needs a null" in str(error)
                    has_prefix = any(cls.post_init == "prefixes" for cls in program.classes)
                    assert is_null or (has_prefix and "cannot be recovered" in str(error))
                    seen["refused"] += not is_null
                    continue
                print(text)
                note = re.match("# Left out, .*: (.*)", loaded.dump("yaml"))
                again = load(
                    module.flags, *program.words, env=HOME, files={f"out/d.{format}": text}
                ).config
                left_out = {re.match(r"\w+", p)[0] for p in note[1].split(", ")} if note else set()
                left_out |= {"command"} if left_out.intersection(program.words) else set()
                for field in program.root.fields:
                    is_displaced = left_out and "exclusive" in field.options
                    if field.name not in left_out and not is_displaced:
                        assert getattr(again, field.name) == getattr(loaded.config, field.name)
                seen["partial" if note else "whole"] += 1
                if format == "json":
                    schema.validate(json.loads(text))
    assert seen["whole"] > 1000 and seen["partial"] > 100 and seen["refused"] < seen["whole"] / 100


def test_no_output_holds_a_planted_secret(capsys, dataclasses):
    seen = Counter()
    for program, module in programs(150, extra=SECRETS, dataclasses=dataclasses):
        flags = module.flags
        capsys.readouterr()
        outputs = [parse(flags, capsys, *program.words, "--help"), *map(flags.docs, DOCS)]
        for _ in range(4):
            # The post-init that validates shows every field when a port is 13.
            text = re.sub(r'"port": 4', '"port": 13', json.dumps(program.data()))
            try:
                loaded = load(flags, *program.words, files={"c.json": text})
                outputs += [
                    loaded,
                    loaded.warnings,
                    loaded.explain(),
                    *map(loaded.dump, ["table", "yaml", "json"]),
                ]
                seen["loaded"] += CANARY in text
            except ConfigError as error:
                outputs += [error, error.problems]
                seen["refused"] += "unlucky" in str(error) and "***" in str(error)
            except DeclarationError as error:
                outputs.append(error)
        shown = repr(outputs)
        assert CANARY not in shown and str(PIN) not in shown, program.source()
    assert seen["loaded"] > 50 and seen["refused"] >= 3


def test_no_output_of_the_command_holds_a_variable_of_the_machine(capsys, monkeypatch, dataclasses):
    monkeypatch.setattr(sys, "path", [*sys.path])
    pod = {"kind": "Pod", "spec": {"containers": [{"name": "app"}]}}
    commands = [["check", write("pod.json", json.dumps(pod))]]
    commands += [["docs", f"--format={format}"] for format in DOCS]
    written = 0
    for seed in seeds(40):
        source = Program(seed, extra=FROM_THE_MACHINE, dataclasses=dataclasses).source()
        target = write(f"program{seed}_{dataclasses}.py", source) + ":flags"
        results = []
        for machine in ("a", "b"):
            monkeypatch.setenv("PLANTED", MACHINE + machine)
            monkeypatch.setenv("HOME", f"/home/{MACHINE}{machine}")
            statuses = [main([command, target, *rest]) for command, *rest in commands]
            results.append((statuses, *capsys.readouterr()))
        assert results[0] == results[1], source
        assert MACHINE not in repr(results), source
        written += results[0][0][1:] == [0] * len(DOCS) and "os." in source
    assert written > 10


@pytest.mark.parametrize("way", ["defaults", "instance", "factory"])
def test_overriding_one_field_gives_what_a_fresh_instance_would(way, dataclasses):
    seen = Counter()
    for program, module in programs(400, dataclasses=dataclasses):
        rng, cls = random.Random(program.source()), program.classes[0]
        fields = [
            f for f in cls.fields if not isinstance(f.type, (Class, Tagged)) and not f.options
        ]
        fields = [field for field in fields if field.type.hint != "Gates"]
        if not fields:
            continue
        field, arguments = rng.choice(fields), cls.arguments(rng)
        # The home folder is called ~ here, so that a default path stays as it was written.
        env, data = {"HOME": "~"}, field.type.data(rng)
        # A class with this one field says what the data means.
        plain = attrs.make_class(
            "Plain", {"x": attrs.field(type=eval(field.type.hint, vars(module)))}
        )
        module.new = load(FlagSet(plain, "app"), env=env, files={"x.json": json.dumps({"x": data})})
        base = eval(cls.call(arguments), vars(module))
        expected = eval(cls.call(arguments | {field.name: "new.config.x"}), vars(module))

        table = {field.name: data}
        default = attrs.Factory(lambda base=base: base) if way == "factory" else base
        outer = attrs.make_class("Outer", {"s": attrs.field(type=type(base), default=default)})
        try:
            if way == "defaults":
                flags = FlagSet(type(base), "app", defaults=base)
                made = load(flags, env=env, files={"c.json": json.dumps(table)}).config
            else:
                files = {"c.json": json.dumps({"s": table})}
                made = load(FlagSet(outer, "app"), env=env, files=files).config.s
        except DeclarationError as error:
            assert cls.post_init == "prefixes" and arguments.get("url", "''") != "''"
            assert re.search(rf"{FACTORY}{cls.hint}\)", str(error))
            seen["refused"] += 1
        else:
            assert made == expected, cls.call(arguments)
            seen[cls.post_init] += 1
    assert len(seen) == 7 and min(seen.values()) >= 2
