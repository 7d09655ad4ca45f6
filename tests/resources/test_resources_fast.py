"""The fast way of reading a resource must agree with the wording way."""

import copy
import dataclasses
import enum
import json
import random
import subprocess
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Any, Literal

import attrs
import pytest

from flagkit import (
    Conditions,
    ConfigError,
    Flag,
    FlagSet,
    IntOrPercent,
    Quantity,
    Resource,
    Selector,
)
from flagkit.load import objects
from flagkit.resources import reading


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


@attrs.frozen
class Tls:
    is_ca: bool = False
    port: Annotated[int, Flag(min=1)] = 443
    name: str | None = "tls"
    hosts: list[str] = attrs.Factory(list)


@attrs.frozen
class Front:
    tls: Tls = Tls(port=1, hosts=["a"])
    spare: Tls | None = None


@dataclasses.dataclass
class Disk:
    kind: Literal["disk"]
    size: Quantity = Quantity.parse("1Gi")


@attrs.define(kw_only=True)
class Bucket:
    kind: Literal["bucket"]
    _region: str = attrs.field(default="EU", converter=str.lower)
    copies: int = attrs.field(default=1, validator=attrs.validators.le(3))
    title: str = attrs.Factory(lambda self: self._region + "!", takes_self=True)

    def __attrs_post_init__(self):
        self.copies += 1


@attrs.frozen
class Either:
    text: Annotated[str | None, Flag(exclusive="source")] = None
    tls: Annotated[Tls | None, Flag(exclusive="source")] = None


@attrs.frozen
class OneNeeded:
    text: Annotated[str | None, Flag(exclusive="source")]
    count: Annotated[int | None, Flag(exclusive="source")]


@attrs.frozen
class Tree:
    children: "list[Tree]" = attrs.Factory(list)


TLS = {"isCa": True, "port": 8, "name": "n", "hosts": ["h"]}
READY = {
    "type": "Ready",
    "status": "True",
    "reason": "Done",
    "message": "",
    "lastTransitionTime": "2030-01-31T09:00:00Z",
}

# Each row is a type, some data for it, and a default.
ROWS = [
    (str, " text ", "x"),
    (Annotated[str, Flag(pattern="^[a-z]+$", max_length=5)], "abc", "x"),
    (int, 3, 1),
    (Annotated[int, Flag(min=0, max=10)], 4, 2),
    (Annotated[float, Flag(max=100)], 0.5, 1.0),
    (bool, True, False),
    (Literal["on", "off"], "on", "off"),
    (Literal[1, 2], 2, 1),
    (Colour, "red", Colour.BLUE),
    (int | str, 80, "http"),
    (int | Literal["auto"], "auto", 1),
    (Annotated[IntOrPercent, Flag(max="50%")], "25%", IntOrPercent.parse("1")),
    (Quantity, "500m", Quantity.parse("1")),
    (Decimal, "0.25", Decimal(1)),
    (timedelta, "30s", timedelta(0)),
    (datetime, "2030-01-31T09:00:00Z", datetime(2030, 1, 1)),
    (bytes, "aGk=", b""),
    (Path, "a/b", Path("c")),
    (Selector, {"matchLabels": {"a": "b"}}, Selector.parse("a=c")),
    (Annotated[list[str], Flag(max_length=2)], ["a", "b"], attrs.Factory(list)),
    (list[list[int | None]], [[1, None], []], attrs.Factory(lambda: [[1]])),
    (tuple[int, ...], [1, 2], (3,)),
    (tuple[int, str], [1, "a"], (2, "b")),
    (frozenset[str], ["a", "b"], frozenset()),
    (dict[str, str], {"a": "b", "c": "d"}, attrs.Factory(dict)),
    (dict[str, int | None], {"a": 1, "b": None}, {"z": 1}),
    (dict[int, str], {"1": "a"}, attrs.Factory(dict)),
    (Annotated[dict[str, int], Flag(merge=True)], {"a": 1}, {"z": 1}),
    (dict[str, Any], {"a": [1, 1e22, "2", None, {"b": True}]}, attrs.Factory(dict)),
    (Tls, TLS, attrs.Factory(Tls)),
    (Tls, TLS, Tls(port=2, name=None)),
    (Tls, TLS, attrs.Factory(lambda: Tls(port=2))),
    (Front, {"tls": TLS, "spare": {}}, Front(spare=Tls(port=3))),
    (Annotated[list[Tls], Flag(list_key="port")], [TLS, {}], attrs.Factory(list)),
    (Conditions, [READY], Conditions()),
    (list[Tls], [TLS, {}], attrs.Factory(list)),
    (dict[str, Front], {"a": {"spare": TLS}}, attrs.Factory(dict)),
    (list[Disk | Bucket], [{"kind": "disk"}, {"kind": "bucket", "copies": 2}], ()),
    (list[Either], [{"text": "a"}, {"tls": {}}, {}], ()),
    (list[OneNeeded], [{"text": "a"}, {"count": 0, "text": None}], ()),
    (list[Tree], [{"children": [{"children": []}]}], ()),
]

ODD = [None, None, True, False, 0, 1, -1, 11, 2**63, 10**5000, 1.0, 0.5, float("nan"), float("inf")]
ODD += ["", " ", "1", "true", "null", "ON", " red", "a,b", "a=b", "[]", "{}", "75%", "<nil>"]
ODD += [[], [None], ["a", "a", "a"], (1,), {}, {"a": None}, {1: 2}, {"port": 0}, {"isCA": True}]
ODD += [date(2030, 1, 1), b"x", Colour.RED, MappingProxyType({"port": 5})]
KEYS = ["other", "isCA", "field0", "FIELD0", "field_0", "text", "count", "tls", "copies", 1]


def some_resource(rng):
    fields, data = {}, {}
    for at, (hint, sample, default) in enumerate(rng.sample(ROWS, 3)):
        if rng.random() < 0.4:
            hint, default = hint | None, rng.choice([None, None, default])
        if rng.random() < 0.2:
            default = attrs.NOTHING
        fields[f"field_{at}"] = attrs.field(type=hint, default=default)
        data[f"field{at}"] = sample
    spec = attrs.make_class("Spec", fields, kw_only=True)
    return Resource(spec, "example.com/v1", "Thing", status=spec), data


def containers_in(data):
    if isinstance(data, dict):
        return [data, *(found for item in data.values() for found in containers_in(item))]
    if isinstance(data, list):
        return [data, *(found for item in data for found in containers_in(item))]
    return []


def spoiled(data, rng):
    data = copy.deepcopy(data)
    container = rng.choice(containers_in(data))
    places = list(container) if isinstance(container, dict) else range(len(container))
    chance = rng.random()
    if places and chance < 0.3:
        del container[rng.choice(places)]
    elif places and chance < 0.8:
        container[rng.choice(places)] = rng.choice(ODD)
    elif isinstance(container, dict):
        container[rng.choice(KEYS)] = rng.choice(ODD)
    else:
        container += container[:1]
    return data


def has_key_that_is_no_text(data):
    tables = [part for part in containers_in(data) if isinstance(part, dict)]
    return any(not isinstance(key, str) for table in tables for key in table)


def outcome(read, *arguments, **options):
    """A repr tells 1 from 1.0 and from True, which are equal."""
    try:
        return repr(read(*arguments, **options))
    except ConfigError as error:
        return error.problems


@pytest.fixture
def wording_runs(monkeypatch):
    """The data of each read in which the fast way gave up."""
    runs = []

    def spy(part, data, strict, read=reading.read_with_wording):
        runs.append(data)
        return read(part, data, strict)

    monkeypatch.setattr(reading, "read_with_wording", spy)
    return runs


@pytest.mark.parametrize("seed", range(4))
def test_both_ways_agree(seed, wording_runs, read_with_wording=reading.read_with_wording):
    rng = random.Random(seed)
    valid = refused = 0
    for _ in range(50):
        resource, sample = some_resource(rng)
        for data in [sample, {}, *(spoiled(sample, rng) for _ in range(20))]:
            for path, read in [("spec", resource.read), ("status", resource.read_status)]:
                for strict in (False, True):
                    wording_runs.clear()
                    expected = outcome(read_with_wording, resource._parts[path], data, strict)
                    assert outcome(read, data, strict=strict) == expected
                    if isinstance(expected, str):
                        valid += 1
                        assert not wording_runs or has_key_that_is_no_text(data)
                    else:
                        refused += 1
    assert min(valid, refused) > 1000


def test_the_short_way_for_the_objects_of_a_config_file_agrees(tmp_path, monkeypatch):
    rng = random.Random(0)
    path = tmp_path / "config.json"
    outcomes = set()
    for _ in range(60):
        resource, sample = some_resource(rng)
        cls = resource._parts["spec"].kind.cls
        item = attrs.field(type=list[cls])
        flags = FlagSet(attrs.make_class("Args", {"items": item}), "app")

        def load(flags=flags):
            return flags.load(["--config", str(path)]).config

        for data in [sample, *(spoiled(sample, rng) for _ in range(10))]:
            try:
                path.write_text(json.dumps({"items": [data]}, default=str, indent=1))
            except ValueError:  # The number is too long to be written.
                continue
            found = outcome(load)
            with monkeypatch.context() as patch:
                patch.setattr(objects, "usual_layer", lambda *_: None)
                assert outcome(load) == found
            outcomes.add(isinstance(found, str))
    assert outcomes == {True, False}


def resource_of(hint, default=attrs.NOTHING):
    spec = attrs.make_class("Spec", {"x": attrs.field(type=hint, default=default)})
    return Resource(spec, "example.com/v1", "Thing")


def test_the_authors_code_runs_once_for_valid_data_in_an_unusual_form():
    calls = []

    @attrs.define
    class Item:
        size: int = attrs.field(
            converter=lambda size: calls.append("convert") or size,
            validator=lambda *_: calls.append("validate"),
        )
        name: str = attrs.Factory(lambda: calls.append("factory") or "a")

        def __attrs_post_init__(self):
            calls.append("post-init")

    resource = resource_of(list[Item])
    calls.clear()
    resource.read({"x": [{"size": 1}, {"size": "2", "newer": [1]}]})
    assert calls == ["factory", "convert", "validate", "post-init"] * 2


def test_a_factory_is_asked_at_each_read():
    port = 1
    resource = resource_of(Tls, attrs.Factory(lambda: Tls(port=port)))
    assert resource.read({"x": {"name": "a"}}).x == Tls(port=1, name="a")
    port = 2
    assert resource.read({"x": {"name": "a"}}).x == Tls(port=2, name="a")


def test_a_bug_in_the_authors_code_is_raised_by_itself():
    @attrs.define
    class Item:
        size: int = attrs.field(converter=lambda size: 1 // size)

    with pytest.raises(ZeroDivisionError) as raised:
        resource_of(list[Item]).read({"x": [{"size": 0}]})
    assert not isinstance(raised.value.__context__, ZeroDivisionError)


@pytest.mark.parametrize(("hint", "sample", "default"), ROWS)
def test_a_result_shares_no_container_with_the_data_or_another_result(hint, sample, default):
    resource = resource_of(hint, default)
    for data in ({"x": sample}, {}):
        first, second = resource.read(data), resource.read(data)
        assert first == second
        others = {id(part) for part in containers_in([data, second.x, default])}
        assert others.isdisjoint(id(part) for part in containers_in(first.x))


def test_the_limits_hold():
    deep = {}
    for _ in range(40):
        deep = {"children": [deep]}
    vast = [[1] * 1000] * 1000
    cases = [
        (list[Tree], [deep], "nested deeper"),
        (list[list[int]], vast, "500,000 values"),
        (dict[str, Any], {"a": vast}, "500,000 values"),
        (Tls, {"other": vast}, "500,000 values"),
        (list[Tls], [{"name": "a" * 2**20}] * 5, "4 MiB"),
        (dict[str, str], {"a" * 2**22: "b"}, "4 MiB"),
    ]
    for hint, value, words in cases:
        with pytest.raises(ConfigError, match=words):
            resource_of(hint).read({"x": value})


def test_a_plain_start_does_not_import_the_reader():
    program = (
        "import sys, attrs, flagkit\n"
        "Args = attrs.make_class('Args', {'x': attrs.field(type=int, default=1)})\n"
        "flagkit.FlagSet(Args, 'app').parse([])\n"
        "assert 'flagkit.resources' not in sys.modules\n"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_an_operator_imports_the_reader_and_the_writer_only_when_it_uses_them():
    program = """
import sys, attrs, flagkit

def stage():
    print(*(f"flagkit.resources.{name}" in sys.modules for name in ("reading", "writing")))

Spec = attrs.make_class("Spec", {"x": attrs.field(type=int, default=1)})
resource = flagkit.Resource(Spec, "example.com/v1", "App")
stage()
spec = resource.read({"x": 2})
stage()
assert resource.write(spec) == {"x": 2}
stage()
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.splitlines() == ["False False", "True False", "True True"]
