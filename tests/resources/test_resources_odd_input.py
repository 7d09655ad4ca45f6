"""Values that JSON cannot hold, unusual classes, and options of the wrong type."""

import inspect
import math
from typing import Any

import attrs
import pytest
from support import write

from flagkit import Column, ConfigError, DeclarationError, Resource


@attrs.frozen
class Spec:
    ratio: float = 1.0
    ratios: list[float] = attrs.Factory(list)
    extra: dict[str, Any] = attrs.Factory(dict)
    children: list["Spec"] = attrs.Factory(list)


@attrs.frozen
class Status:
    extra: dict[str, Any] = attrs.Factory(dict)


THINGS = Resource(Spec, "example.com/v1", "Thing", status=Status)


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    "data",
    [
        {"ratio": math.inf},
        {"ratio": "inf"},
        {"ratios": [-math.inf]},
        {"extra": {"a": [math.inf]}},
        {"extra": {"a": math.nan}},
    ],
)
def test_a_number_that_is_not_finite_is_not_read(data, strict):
    with pytest.raises(ConfigError, match="not a finite number"):
        THINGS.read(data, strict=strict)


@pytest.mark.parametrize(
    ("spec", "status"),
    [
        ("ratio: .inf", 1),
        ("extra: {a: -.Inf}", 1),
        ("extra: {a: .nan}", 1),
        ("extra: {a: '.inf', b: inf}", 0),
    ],
)
def test_check_refuses_the_numbers_that_kubectl_cannot_send(cli, spec, status):
    head = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n"
    found, text = cli("check", f"{__name__}:THINGS", write("a.yaml", f"{head}spec:\n  {spec}\n"))
    assert found == status, text
    assert ("not a finite number" in text) == (status == 1)


def test_a_value_that_holds_itself_is_not_written():
    table, spec = {}, Spec()
    table["again"] = table
    spec.children.append(spec)
    with pytest.raises(ConfigError, match="spec: cannot be written, as it holds itself"):
        THINGS.write(spec)
    with pytest.raises(ConfigError, match="status: cannot be written, as it holds itself"):
        THINGS.status_patch(Status(table), None)


@pytest.mark.parametrize(
    "options",
    [
        {"columns": Column("Ratio", ".spec.ratio")},
        {"categories": None},
        {"short_names": [1]},
        {"singular": 1},
    ],
)
def test_an_option_of_the_wrong_type_is_a_mistake_in_the_declaration(options):
    with pytest.raises(DeclarationError, match="Thing: "):
        Resource(Spec, "example.com/v1", "Thing", **options)


@attrs.frozen
class WithNew:
    low: int
    high: int

    def __new__(cls, high, low):
        return super().__new__(cls)


@attrs.frozen
class WithSignature:
    low: int
    high: int

    __signature__ = inspect.signature(lambda high, low: None)


@pytest.mark.parametrize("cls", [WithNew, WithSignature])
def test_values_keep_their_fields_whatever_order_the_class_claims(cls):
    spec = Resource(cls, "example.com/v1", "Thing").read({"low": 1, "high": 2})
    assert (spec.low, spec.high) == (1, 2)
