"""Foreign types, through cattrs hooks."""

from __future__ import annotations

import enum
from decimal import Decimal
from pathlib import Path
from typing import Annotated, NewType

import attrs
import cattrs
import pytest
from cattrs.strategies import configure_tagged_union
from support import app, load, problems, settings, write
from test_structure import Disk, Pool

from flagkit import ConfigError, DeclarationError, Flag, Secret, make_converter

Name = NewType("Name", str)


@attrs.frozen
class Point:
    x: int
    y: int


def converter():
    made = make_converter()
    made.register_structure_hook(Decimal, lambda text, _: Decimal(text))
    made.register_structure_hook(Name, lambda text, _: text.upper())
    made.register_structure_hook(Point, lambda xy, _: Point(*made.structure(xy, list[int])))
    made.register_unstructure_hook(Point, lambda point: [point.x, point.y])
    return made


def test_foreign_types():
    options = {"cattrs_converter": converter()}
    flags = app(None, options, price=Decimal, name=Name, at=Point, more=dict[str, Decimal | None])
    text = "price: 1.30\nat: [1, 2]\nmore: {a: 0.10, b: null}"
    loaded = load(flags, "--name=a", files={"c.yaml": text})
    assert str(loaded.config.price) == "1.30"
    assert (loaded.config.name, loaded.config.at) == ("A", Point(1, 2))
    assert loaded.config.more == {"a": Decimal("0.10"), "b": None}
    assert load(flags, files={"d.yaml": loaded.dump("yaml")}).config == loaded.config
    assert load(flags, "--config=d.yaml", "--at=[3, 4]").config.at == Point(3, 4)
    assert problems(flags, "--config=d.yaml", "--price=x", "--at=1,y") == [
        'flag --price: "x": InvalidOperation',
        'flag --at: "1,y": [1]: "y" is not an integer; write a whole number, such as 10',
    ]


def test_the_converter_itself_follows_our_rules():
    made = converter()
    assert made.structure("false", bool) is False
    assert made.structure({"name": "a", "maxCount": "2"}, Pool) == Pool("a", max_count=2)
    assert made.unstructure(Disk()) == {"size": "1Gi", "path": None}
    with pytest.raises(ValueError, match="null"):
        made.structure(None, str)


def test_a_type_needs_a_hook_on_our_converter():
    with pytest.raises(DeclarationError, match="make_converter"):
        app(None, {"cattrs_converter": cattrs.Converter()}, x=int)
    for hint in (complex, int | complex):
        with pytest.raises(DeclarationError, match="not supported"):
            app(None, {"cattrs_converter": converter()}, x=hint)


def test_a_hook_for_an_annotated_type():
    hexadecimal = Annotated[int, "hex"]
    made = make_converter()
    made.register_structure_hook_func(lambda hint: hint == hexadecimal, lambda t, _: int(t, 16))
    bounded = Annotated[hexadecimal, Flag(max=20)]
    flags = app(None, {"cattrs_converter": made}, a=bounded, b=list[hexadecimal], c=int)
    loaded = load(flags, "--a=10", "--b=10", "--c=10")
    assert attrs.astuple(loaded.config) == (16, [16], 10)
    assert "too high" in problems(flags, "--a=20", "--b=", "--c=0")[0]
    with pytest.raises(ConfigError, match="register an unstructure hook"):
        loaded.dump("yaml")


def test_a_hook_factory_for_enums_and_the_hooks_of_a_copy():
    level = enum.IntEnum("Level", {"DEBUG": 10})
    original = make_converter()
    original.register_structure_hook_factory(
        lambda hint: issubclass(hint, enum.Enum), lambda cls: lambda text, _: cls(int(text))
    )
    copied = original.copy()
    copied.register_structure_hook(Decimal, lambda text, _: Decimal(text))
    flags = app(None, {"cattrs_converter": copied}, level=level, price=Decimal)
    assert attrs.astuple(load(flags, "--level=10", "--price=1").config) == (level.DEBUG, 1)
    assert copied.structure(["1"], list[Decimal]) == [Decimal(1)]
    with pytest.raises(DeclarationError, match="not supported"):
        original.structure(["1"], list[complex])


def test_a_tagged_union_of_cattrs():
    made = make_converter()
    configure_tagged_union(Pool | Point, made)
    flags = app(None, {"cattrs_converter": made.copy()}, x=list[Pool | Point])
    loaded = load(
        flags, files={"c.yaml": "x: [{_type: Pool, name: 1.30}, {_type: Point, x: 1, y: 2}]"}
    )
    assert loaded.config.x == [Pool("1.30"), Point(1, 2)]
    assert load(flags, files={"d.yaml": loaded.dump("yaml")}).config == loaded.config


def test_plain_data_never_reaches_the_disk():
    spec = settings("Spec", token=(Secret | None, None), folder=(Path, Path("~/a")))
    with pytest.raises(ValueError, match="plain data cannot name a file"):
        make_converter().structure({"tokenFile": write("pw", "canary")}, spec)
    assert make_converter().structure({"folder": "~root"}, spec).folder == Path("~root")


def test_a_foreign_value_that_cannot_be_compared_with_its_bound():
    flags = app(None, {"cattrs_converter": converter()}, x=Annotated[Decimal, Flag(min=0)])
    assert problems(flags, "--x=NaN") == [
        'flag --x: "NaN" cannot be compared with 0: InvalidOperation'
    ]
