"""What `Resource` refuses to write or to read, where it would otherwise change a value."""

import math
import re
from datetime import date, datetime, timedelta, timezone
from typing import Annotated, Any, get_args

import attrs
import pytest
from support import settings

from flagkit import ConfigError, FeatureGates, Flag, Gate, Resource, Selector

NOON = datetime(2030, 1, 31, 12)
Item = settings("Item", size=(Annotated[int, Flag(max=9)], 1), note=(str | None, None))


def resource_of(spec, status=None):
    return Resource(spec, "example.com/v1", "Thing", status=status)


@pytest.mark.parametrize(
    ("hint", "value"),
    [
        (Annotated[timedelta, Flag(min="5m")], timedelta(seconds=1)),
        (timedelta, timedelta.max),
        (Annotated[str, Flag(pattern="^a")], "b"),
        (Annotated[list[int], Flag(max_length=1)], [1, 2]),
        (int, 2**70),
        (int | str, 2**70),
        (dict[str, Any], {"a": [2**70]}),
        (float, 2**53 + 1),
        (float, 10**400),
        (float, math.nan),
        (list[float], [math.inf]),
        (int, None),
        ((int, 5), None),
        (list[int], [None]),
        (dict[str, int], {"a": None}),
        ((Item, Item()), None),
        (int, True),
        (int, "1"),
        (date, NOON),
        (dict[date, int], {NOON: 1}),
        (frozenset[date], frozenset([NOON])),
        (datetime, NOON),
        (datetime, NOON.replace(tzinfo=timezone(timedelta(seconds=1)))),
        (list[datetime | int], [NOON]),
        (dict[str, Any], {"a": {1: "b"}}),
        (set[str], ["a", "a"]),
        (tuple[int, int], (1, 2, 3)),
        (dict[str, list[Item]], {"a": [Item(size=10)]}),
    ],
)
def test_a_value_that_would_not_read_back_is_refused(hint, value):
    spec, status = settings("Spec", x=hint), settings("Status", x=hint)
    things = resource_of(spec, status)
    with pytest.raises(ConfigError, match=r"spec.*cannot be written"):
        things.write(spec(x=value))
    with pytest.raises(ConfigError, match=r"status.*cannot be written"):
        things.write(status(x=value), nulls=False)
    with pytest.raises(ConfigError, match=r"status.*cannot be written"):
        things.status_patch(status(x=value), None)


class Colour:
    """It has no equality."""

    def __init__(self, name):
        self.name = name

    @classmethod
    def parse(cls, text):
        return cls(text)

    def __str__(self):
        return self.name


@pytest.mark.parametrize(
    ("hint", "value", "data"),
    [
        (float, 1, 1.0),
        (list[int], (1, 2), [1, 2]),
        (set[int], [2, 1], [2, 1]),
        (tuple[str, ...], {"b", "a"}, ["a", "b"]),
        (dict[str, Any], {"a": (1, None)}, {"a": [1, None]}),
        (datetime, NOON.replace(tzinfo=timezone.utc), "2030-01-31T12:00:00+00:00"),
        (re.Pattern, re.compile("a", re.IGNORECASE), "(?i)a"),
        (dict[Colour, Colour], {Colour("red"): Colour("blue")}, {"red": "blue"}),
    ],
)
def test_a_value_that_means_the_same_is_written(hint, value, data):
    spec = settings("Spec", x=hint, cache=(Annotated[object, Flag(skip=True)], None))
    assert resource_of(spec).write(spec(x=value, cache=object())) == {"x": data}


def test_a_set_of_objects_that_differ_only_in_private_fields_is_written():
    user = settings("User", pin=(int, attrs.field(repr=False)))
    spec = settings("Spec", users=frozenset[user])
    users = frozenset(user(pin=pin) for pin in range(200))
    assert len(resource_of(spec).write(spec(users=users))["users"]) == 200


def test_the_reference_calls_no_optional_field_of_a_status_required():
    status = settings("Status", error=str | None, phase=(str | None, "Pending"))
    text = resource_of(settings("Spec"), status).docs("markdown")
    assert "`error`" in text and "required" not in text and "Pending" not in text


def test_a_field_that_changed_after_the_post_init_is_refused():
    @attrs.define
    class Spec:
        name: str

        def __attrs_post_init__(self):
            self.name = self.name.lower()

    spec = Spec("a")
    spec.name = "B"
    with pytest.raises(ConfigError, match="cannot be written"):
        resource_of(Spec).write(spec)


def test_nulls():
    status = settings(
        "Status",
        phase=(str | None, "Pending"),
        items=list[Item],
        by_name=dict[str, Item],
        by_zone=dict[str, list[Item]],
    )
    things = resource_of(settings("Spec"), status)
    value = status(phase=None, items=[Item()], by_name={"a": Item()}, by_zone={"a": [Item()]})
    lists = {"items": [{"size": 1}], "byZone": {"a": [{"size": 1}]}}
    with_nulls = {"phase": None, "byName": {"a": {"size": 1, "note": None}}}
    assert things.write(value) == lists | with_nulls
    assert things.write(value, nulls=False) == lists | {"byName": {"a": {"size": 1}}}


class Gates(FeatureGates):
    Fast = Gate("alpha", default=False)


Issuer = settings("Issuer", is_ca=(bool, False))
Certificate = settings(
    "Certificate",
    is_ca=(bool, False),
    issuer=(Issuer, Issuer()),
    chain=(tuple[Issuer, ...], ()),
    gates=(Gates, Gates()),
    pods=(Selector | None, None),
)
CERTIFICATES = resource_of(Certificate, Issuer)


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        ({"isCA": True}, 'spec: unknown key "isCA"; write "isCa"'),
        ({"issuer": {"isca": True}}, 'spec.issuer: unknown key "isca"; write "isCa"'),
        ({"chain": [{"IsCa": True}]}, 'spec.chain[0]: unknown key "IsCa"; write "isCa"'),
        ({"gates": {"fast": True}}, 'spec.gates: unknown key "fast"; write "Fast"'),
    ],
)
def test_a_key_in_another_case_is_a_problem(data, problem):
    with pytest.raises(ConfigError) as caught:
        CERTIFICATES.read(data)
    assert [str(found) for found in caught.value.problems] == [problem]


def test_a_key_in_another_case_beside_the_right_one_is_only_unknown():
    assert CERTIFICATES.read({"isCa": True, "isCA": False}).is_ca
    with pytest.raises(ConfigError, match='write "isCa"'):
        CERTIFICATES.read_status({"isCA": True})


HEAD = {"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}}


@pytest.mark.parametrize(
    "whole", [HEAD, HEAD | {"spec": {}}, HEAD | {"kind": "Other"}, {"spec": {}, "status": {}}]
)
def test_a_whole_object_is_refused(whole):
    with pytest.raises(ConfigError, match='whole object; pass only its "spec"'):
        CERTIFICATES.read(whole)
    with pytest.raises(ConfigError, match='whole object; pass only its "status"'):
        CERTIFICATES.read_status(whole)
    with pytest.raises(ConfigError, match='whole object; pass only its "status"'):
        CERTIFICATES.status_patch(Issuer(), whole)


def test_a_spec_may_have_the_keys_of_an_object():
    things = resource_of(settings("Spec", api_version=str, kind=str), dict[str, Any])
    reference = {"apiVersion": "example.com/v1", "kind": "Thing"}
    assert things.read(reference).kind == "Thing"
    assert things.read_status({"status": {"a": 1}}) == {"status": {"a": 1}}
    for read in things.read, things.read_status:
        with pytest.raises(ConfigError, match="whole object"):
            read(HEAD | {"spec": reference})


def test_the_status_calls_say_what_they_take():
    with pytest.raises(TypeError, match="Thing has no status"):
        resource_of(Certificate).read_status({})
    with pytest.raises(TypeError, match="not a Certificate"):
        CERTIFICATES.status_patch(Certificate(), {})
    with pytest.raises(TypeError, match="as the server has it"):
        CERTIFICATES.status_patch(Issuer(), Issuer())


def test_an_annotation_may_leave_the_status_out():
    assert get_args(Resource[Certificate]) == (Certificate,)
    things = Resource[Certificate, Issuer](Certificate, "example.com/v1", "A", status=Issuer)
    assert things.read_status(None) == Issuer()
