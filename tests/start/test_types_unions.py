"""Unions of single values, and tagged unions of classes."""

from __future__ import annotations

import enum
import json
from datetime import date, datetime, timedelta
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path
from typing import Annotated, Literal

import attrs
import pytest
from jsonschema import Draft7Validator
from support import app, load, problems

from flagkit import ConfigError, DeclarationError, Flag, Secret


class Mode(enum.Enum):
    FORCE = "force"


@pytest.mark.parametrize(
    ("members", "text", "value"),
    [
        ((int, Literal["auto"]), "AUTO", "auto"),
        ((int, Literal["auto"]), "5", 5),
        ((bool, Path), "true", True),
        ((bool, Path), "ca.pem", Path("ca.pem")),
        ((bool, int), "1", 1),
        ((float, int), "1e+06", 1000000),
        ((float, int), "0.5", 0.5),
        ((str, int), "5", 5),
        ((str, bool), "t", True),
        ((str, Mode), "force", Mode.FORCE),
        ((str, timedelta), "5s", timedelta(seconds=5)),
        ((timedelta, int), "0", 0),
        ((datetime, date), "2030-01-31", date(2030, 1, 31)),
        ((IPv4Network, IPv4Address), "192.0.2.1", IPv4Address("192.0.2.1")),
    ],
)
def test_the_order_is_fixed_and_a_dump_loads_back(members, text, value):
    for first, second in (members, members[::-1]):
        flags = app(x=first | second, y=list[first | second])
        loaded = load(flags, "--x", text, env={"APP_Y": text})
        assert repr((loaded.config.x, loaded.config.y)) == repr((value, [value]))
        assert repr(load(flags, files={"d.yaml": loaded.dump("yaml")}).config) == repr(
            loaded.config
        )
        schema = Draft7Validator(json.loads(flags.docs("schema")))
        assert not schema.is_valid({"x": [1]})
        if str not in members or not isinstance(value, (Mode, timedelta)):
            schema.validate(json.loads(loaded.dump("json")))


@pytest.mark.parametrize("text", ["5", "t", "force", "5s"])
def test_quoted_text_in_a_file_is_text(text):
    flags = app(x=int | bool | Mode | timedelta | str)
    loaded = load(flags, files={"c.yaml": f'x: "{text}"'})
    for format in ("toml", "yaml", "json"):
        assert load(flags, files={f"d.{format}": loaded.dump(format)}).config.x == text


def test_a_format_that_quotes_all_text_cannot_hold_the_other_member():
    with pytest.raises(ConfigError, match="use YAML"):
        load(app(x=timedelta | str), "--x=5s").dump("toml")


def test_a_failure_names_every_form():
    assert problems(app(x=int | bool | timedelta | Literal["auto"]), "--x=many") == [
        'flag --x: "many" is not valid; write auto, an int, a duration, true or false'
    ]
    assert "needs a value" in problems(app(x=bool | Path), "--x")[0]


@pytest.mark.parametrize(
    "hint", [Annotated[int, Flag(min=1)] | str, Annotated[int | str, Flag(min=1)]]
)
def test_a_number_out_of_bounds_does_not_become_text(hint):
    assert problems(app(x=hint), "--x=0") == ['flag --x: "0" is too low; the minimum is 1']


@attrs.frozen
class Fit:
    kind: Literal["Fit"]
    api_version: Literal["v1"] = "v1"
    weight: int = 1
    labels: dict[str, str] = attrs.Factory(dict)


@attrs.frozen
class Chain:
    kind: Literal["Chain", "Sequence"] = "Chain"
    api_version: Literal["v1"] = "v1"
    steps: tuple[Fit | Chain, ...] = ()


PLUGINS = app(
    one=(Fit | Chain | None, None), many=(list[Fit | Chain], []), named=(dict[str, Fit | Chain], {})
)


def test_a_tagged_union_stands_wherever_a_value_may():
    text = "many:\n- {KIND: fit, weight: 2}\nnamed: {a: {kind: Sequence, steps: [{kind: Chain}]}}"
    loaded = load(PLUGINS, '--one={"kind": "Fit"}', files={"c.yaml": text})
    config = loaded.config
    assert (config.one, config.many) == (Fit("Fit"), [Fit("Fit", weight=2)])
    assert config.named == {"a": Chain("Sequence", steps=(Chain(),))}
    for format in ("toml", "yaml", "json"):
        assert load(PLUGINS, files={f"d.{format}": loaded.dump(format)}).config == config
    assert "kind is Chain or Fit" in PLUGINS.docs("markdown")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"kind": "Fit", "weight": 2}, None),
        ({"kind": "Chain", "steps": [{"kind": "Fit"}]}, None),
        ({"weight": 2}, "many[0].kind: required, but not set; write Chain, Sequence or Fit"),
        ({"kind": "Fat"}, 'many[0].kind: "Fat" is not a choice; write Chain, Sequence or Fit'),
        ({"kind": "Chain", "weight": 2}, 'many[0]: unknown key "weight"'),
        (
            {"kind": "Chain", "steps": [{"kind": "Fit", "wieght": 1}]},
            "many[0].steps[0]: unknown key",
        ),
    ],
)
def test_the_schema_agrees_with_the_loader(data, message):
    files = {"c.json": json.dumps({"many": [data]})}
    if message:
        assert problems(PLUGINS, files=files)[0].startswith(f"file c.json: {message}")
    else:
        assert len(load(PLUGINS, files=files).config.many) == 1
    assert Draft7Validator(json.loads(PLUGINS.docs("schema"))).is_valid({"many": [data]}) == (
        not message
    )


def test_a_tagged_union_in_a_merged_map():
    default = dict.fromkeys("abc", Fit("Fit", weight=5, labels={"k": "v"}))
    flags = app(x=(Annotated[dict[str, Fit | Chain], Flag(merge=True)], default))
    patch = {
        "a": {"labels": {"k": None}},
        "b": {"kind": "Fit", "weight": 6},
        "c": {"kind": "Chain"},
    }
    loaded = load(flags, f"--x={json.dumps(patch)}")
    expected = {
        "a": Fit("Fit", weight=5),
        "b": Fit("Fit", weight=6, labels={"k": "v"}),
        "c": Chain(),
    }
    assert (
        loaded.config.x == load(flags, files={"d.yaml": loaded.dump("yaml")}).config.x == expected
    )
    assert "required" in problems(flags, '--x={"new": {"weight": 1}}')[0]


@attrs.frozen
class AlsoFit:
    kind: Literal["fit"]


@pytest.mark.parametrize(
    ("hint", "message"),
    [
        (Fit | AlsoFit, "with values of its own"),
        (Fit | int, "cannot hold Fit"),
        (list[int] | int, "cannot hold list of int"),
        (Secret | bool, "cannot hold secret"),
        (Annotated[bool | Path, Flag(min=1)], "applies to no member"),
    ],
)
def test_a_union_that_cannot_work(hint, message):
    with pytest.raises(DeclarationError, match=message):
        app(x=hint)
