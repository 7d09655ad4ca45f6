"""Immutable fields, keyed lists and CEL rules: on a real API server, and in each of our tools."""

import itertools
import json
from datetime import datetime
from typing import Annotated, Any, Literal

import attrs
import pytest
import yaml
from support import app, load, problems, settings, write

from flagkit import ConfigError, DeclarationError, Flag, Resource, Rule

FIXED = Flag(immutable=True)
NUMBERS = itertools.count()


def resource(options=None, /, **fields):
    spec = settings("Spec", **fields)
    return Resource(spec, "rules.example.com/v1", f"Ruled{next(NUMBERS)}", **(options or {}))


class Served:
    """A resource whose CRD the server has."""

    def __init__(self, cluster, declared):
        self.cluster, self.crd = cluster, declared.docs("crd")
        self.path = cluster.define(self.crd)
        self.kind = yaml.safe_load(self.crd)["spec"]["names"]["kind"]

    def create(self, **parts):
        metadata = {"name": f"r{next(NUMBERS)}"}
        body = {"apiVersion": "rules.example.com/v1", "kind": self.kind, "metadata": metadata}
        return self.cluster.request("POST", self.path, body | parts)

    def refusal(self, spec):
        status, answer = self.create(spec=spec)
        return "" if status == 201 else answer["message"]

    def refusal_of_change(self, old, new):
        status, stored = self.create(spec=old)
        assert status == 201, stored
        path = f"{self.path}/{stored['metadata']['name']}"
        status, answer = self.cluster.request("PUT", path, stored | {"spec": new})
        return "" if status == 200 else answer["message"]


@attrs.frozen
class Pool:
    name: str
    port_number: int = 80
    disk: Annotated[str | None, Flag(immutable=True, max_length=20)] = None


@attrs.frozen
class Port:
    name: str
    port_number: int = 80


@attrs.frozen
class Range:
    low: int = 1
    high: int = 5


def test_an_immutable_field_cannot_change_or_go(cluster):
    inner = settings("Inner", id=(Annotated[str | None, FIXED], None), note=(str, ""))
    outer = settings("Outer", inner=(inner | None, None))
    declared = resource(
        zone=(Annotated[str, FIXED], "a"),
        namespace=(Annotated[str | None, FIXED], None),
        ttl=(Annotated[int | None, FIXED], 5),
        lowered=(Annotated[str, FIXED], attrs.field(default="a", converter=str.lower)),
        extra=(Annotated[dict[str, Any] | None, FIXED], None),
        span=(Annotated[Range | None, FIXED], None),
        outer=(outer | None, None),
        pools=(Annotated[tuple[Pool, ...], Flag(list_key="name", max_length=50)], ()),
        by_name=(Annotated[dict[str, Pool] | None, Flag(max_length=50)], None),
        free=(int, 0),
    )
    served = Served(cluster, declared)
    assert "does not check" not in served.crd
    nested, pool = {"outer": {"inner": {"id": "x"}}}, {"name": "a", "disk": "ssd"}
    refused = [
        ({}, {"zone": "b"}),
        ({"zone": "b"}, {}),
        ({"namespace": "a"}, {"namespace": "b"}),
        ({"namespace": "a"}, {}),
        ({"namespace": "a"}, None),
        ({}, {"ttl": None}),
        ({}, {"lowered": "b"}),
        ({"extra": {"a": [1]}}, {"extra": {"a": [2]}}),
        ({"span": {}}, {"span": {"low": 2}}),
        ({"span": {}}, {}),
        (nested, {"outer": {"inner": {"id": "y"}}}),
        (nested, {"outer": {"inner": {}}}),
        (nested, {"outer": {}}),
        (nested, {}),
        ({"pools": [pool]}, {"pools": [pool | {"disk": "hdd"}]}),
        ({"pools": [pool]}, {"pools": [{"name": "a"}]}),
        ({"byName": {"a": pool}}, {"byName": {"a": {"name": "a"}}}),
    ]
    for old, new in refused:
        assert "is immutable" in served.refusal_of_change(old, new), (old, new)
    admitted = [
        ({"zone": "b", "ttl": None}, {"zone": "b", "ttl": None, "free": 1}),
        ({}, {"namespace": "a", **nested}),
        (nested, {"outer": {"inner": {"id": "x", "note": "new"}}}),
        ({"outer": {"inner": {}}}, {}),
        ({"pools": [pool]}, {"pools": [{"name": "b"}, pool]}),
        ({"pools": [pool]}, {}),
    ]
    for old, new in admitted:
        assert served.refusal_of_change(old, new) == "", (old, new)


def test_an_immutable_field_of_a_status_cannot_go_with_the_status(cluster):
    status = settings("Status", uid=(Annotated[str | None, FIXED], None))
    served = Served(cluster, resource({"status": status}, size=(int, 1)))
    _, stored = served.create(spec={})
    path = f"{served.path}/{stored['metadata']['name']}/status"
    cluster.call("PATCH", path, {"status": {"uid": "a"}})
    for patch in ({"uid": "b"}, {"uid": None}, None):
        _, answer = cluster.request("PATCH", path, {"status": patch})
        assert "is immutable" in answer["message"]


def test_what_the_server_cannot_protect_gets_a_notice(cluster):
    first = settings("First", kind=Literal["a"], size=Annotated[int, FIXED, Rule("self > 0")])
    second = settings("Second", kind=Literal["b"], size=int)
    text = settings("Text", name=str, body=Annotated[str, FIXED])
    declared = resource(
        pools=list[Pool],
        texts=Annotated[list[text], Flag(list_key="name")],
        either=first | second,
        anything=list[Annotated[Any, Rule("self != 1")]],
    )
    notices = Served(cluster, declared).crd
    assert "spec.pools[].disk: that it is immutable; give each list around it a list_key" in notices
    assert "a max_length on each list, map and text" in notices
    assert "spec.either: that it is immutable" in notices
    assert 'spec.either: the rule "self > 0"' in notices
    assert 'spec.anything[]: the rule "self != 1"' in notices


def test_the_server_and_read_refuse_the_same_repeats(cluster):
    declared = resource(ports=Annotated[list[Port], Flag(list_key=("name", "port_number"))])
    served = Served(cluster, declared)
    different = {"ports": [{"name": "a"}, {"name": "a", "portNumber": 81}]}
    assert served.refusal(different) == ""
    assert declared.read(different).ports == [Port("a"), Port("a", 81)]
    repeated = {"ports": [{"name": "a"}, {"name": "a", "portNumber": 80}]}
    assert "Duplicate value" in served.refusal(repeated)
    with pytest.raises(ConfigError, match=r"\[1\]: has the same name and portNumber as item \[0\]"):
        declared.read(repeated)


def test_the_server_judges_rules_in_every_place(cluster):
    ordered = Rule("self.low <= self.high", "is upside down", field_path=".low")
    declared = resource(
        {"rules": [Rule("has(self.odd) || has(self.spans)", "needs one")]},
        odd=(Annotated[int, Rule("self % 2 == 1", message_expression="'is even'")] | None, None),
        span=(Annotated[Range, ordered], Range()),
        spans=(Annotated[list[Annotated[Range, ordered]], Flag(max_length=9)] | None, None),
        named=(Annotated[dict[str, Annotated[int, Rule("self > 0")]] | None, Flag()], None),
    )
    served = Served(cluster, declared)
    assert served.refusal({"odd": 1, "spans": [{}], "named": {"a": 1}}) == ""
    assert "needs one" in served.refusal({})
    assert "spec: Required value" in served.refusal(None)
    assert "is even" in served.refusal({"odd": 2})
    assert "spec.span.low" in served.refusal({"odd": 1, "span": {"low": 9}})
    assert "is upside down" in served.refusal({"spans": [{"low": 9}]})
    assert "self > 0" in served.refusal({"odd": 1, "named": {"a": 0}})
    assert declared.read({"odd": 2}).odd == 2


def test_keys_clash_only_if_they_are_equal(cluster):
    declared = resource(
        pod_ip=(str, ""),
        upper=(Annotated[str, Flag(key="podIP")], ""),
        span=(Annotated[Range, Flag(key="pod-ip")], Range()),
        since=(datetime | None, None),
    )
    data = {"podIp": "a", "podIP": "b", "pod-ip": {"low": 2, "high": 5}}
    served = Served(cluster, declared)
    _, stored = served.create(spec=data)
    for strict in (False, True):
        spec = declared.read(stored["spec"], strict=strict)
        assert (spec.pod_ip, spec.upper, spec.span) == ("a", "b", Range(2))
    assert declared.write(spec) == data
    assert "date-time" in served.refusal({"since": "2030-01-31"})
    with pytest.raises(DeclarationError, match="both have the key podIp"):
        resource(
            pod_ip=str, a=Annotated[str, Flag(key="podIP")], b=Annotated[str, Flag(key="podIp")]
        )
    with pytest.raises(DeclarationError, match="both have the key"):
        app(pod_ip=str, upper=Annotated[str, Flag(key="podIP")])


def test_repeats_are_a_problem_in_a_flag_set():
    flags = app(ports=(Annotated[tuple[Port, ...], Flag(list_key="name")], ()))
    [problem] = problems(flags, files={"a.yaml": "ports:\n- name: a\n- name: a\n"})
    assert "a.yaml:3: ports[1]: has the same name as item [0]; keep one" in problem
    [problem] = problems(flags, '--ports=[{"name": "a"}]', '--ports=[{"name": "a"}]')
    assert "item [1] has the same name as item [0]" in problem
    loaded = load(flags, '--ports=[{"name": "a"}]', '--ports=[{"name": "b"}]')
    assert load(flags, files={"b.yaml": loaded.dump("yaml")}).config == loaded.config


@pytest.mark.parametrize(
    ("declare", "field", "words"),
    [
        (app, Annotated[str, FIXED], "is for a Resource"),
        (app, list[Pool], "Pool.disk: only the API server enforces immutable"),
        (app, Annotated[Range, Rule("true")], "is for a Resource"),
        (app, list[Annotated[Range, Rule("true")]], "is for a Resource"),
        (resource, Annotated[int, Rule], "Rule is not called"),
        (resource, Annotated[int, Rule("true")] | str, "put it on the whole union"),
        (resource, dict[Annotated[str, Rule("true")], int], "put it on the map"),
        (resource, Annotated[list[str], Flag(list_key="name")], "is for a list of objects"),
        (resource, Annotated[Port, Flag(list_key="name")], "does not apply to a class"),
        (resource, Annotated[list[Port], Flag(list_key="nam")], "is no field of Port"),
        (resource, Annotated[list[Port], Flag(list_key=())], "is not usable"),
        (resource, Annotated[list[Pool], Flag(list_key="disk")], "disk cannot be a list_key"),
        (app, (Annotated[tuple[Port, ...], Flag(list_key="name")], (Port("a"),) * 2), "same name"),
    ],
)
def test_misuse_is_refused(declare, field, words):
    with pytest.raises(DeclarationError, match=words):
        declare(field=field)


PROGRAM = """
from typing import Annotated
import attrs
from flagkit import Flag, Resource, Rule

@attrs.frozen
class Pool:
    name: str
    size: int = 1

@attrs.frozen
class Spec:
    zone: Annotated[str, Flag(ZONE)]
    pools: Annotated[list[Annotated[Pool, "", ITEM]], Flag(POOLS)]
    main_pool: Annotated[Pool | None, "", SECTION] = None

clusters = Resource(Spec, "example.com/v1", "Cluster", WHOLE)
"""
RULED = {
    "ZONE": "immutable=True",
    "ITEM": "Rule('self.size < 9', 'is *big*')",
    "POOLS": "list_key='name'",
    "SECTION": "Rule('self.size > 1')",
    "WHOLE": "rules=[Rule('has(self.pools)')], object_rules=[Rule('has(self.spec)')]",
}


def release(name, is_ruled):
    text = PROGRAM
    for mark, words in RULED.items():
        text = text.replace(mark, words if is_ruled else "")
    return write(f"{name}.py", text) + ":clusters"


def test_diff_calls_each_new_demand_breaking(cli):
    plain, ruled = release("plain_pools", False), release("ruled_pools", True)
    cli("docs", ruled, "--format=snapshot", "--output=ruled.json")
    assert cli("diff", "ruled.json", ruled)[0] == 0
    status, text = cli("diff", plain, ruled)
    breaking = text.lower().partition("compatible")[0]
    assert status == 1
    for words in (
        "is now immutable",
        "differ in the value of",
        "size < 9",
        "size > 1",
        "self.pools",
    ):
        assert words in breaking
    _, text = cli("diff", "ruled.json", plain)
    assert "is no longer immutable" in text
    assert "may now repeat" in text
    assert text.count("no longer has the rule") == 4


@pytest.mark.parametrize(
    ("declaration", "status"),
    [("Annotated[str, MARK]", 0), ("Annotated[str | None, MARK] = None", 1)],
)
def test_immutable_adds_nothing_to_the_rule_on_a_field_that_cannot_go(cli, declaration, status):
    program = f"""
from typing import Annotated
import attrs
from flagkit import Flag, Resource, Rule
@attrs.frozen
class Spec:
    zone: {declaration}
zones = Resource(Spec, "example.com/v1", "Zone")
"""
    old = write(f"by_rule_{status}.py", program.replace("MARK", "Rule('self == oldSelf')"))
    new = write(f"by_flag_{status}.py", program.replace("MARK", "Flag(immutable=True)"))
    assert cli("diff", f"{old}:zones", f"{new}:zones")[0] == status


def test_markdown_shows_them(cli):
    _, text = cli("docs", release("shown_pools", True), "--format=markdown")
    assert "Immutable." in text
    assert "no two items have the same name" in text
    assert r"- Rule for each item: `self.size < 9` (is \*big\*)" in text
    assert "- Rule for `mainPool`: `self.size > 1`" in text
    assert "- Rule: `has(self.pools)`" in text


def test_check_lists_what_only_the_server_judges(cli):
    target = release("checked_pools", True)
    document = {"apiVersion": "example.com/v1", "kind": "Cluster", "metadata": {"name": "a"}}
    spec = {"zone": "a", "pools": [{"name": "a"}, {"name": "b"}]}
    status, text = cli("check", target, write("a.json", json.dumps(document | {"spec": spec})))
    assert status == 0
    assert [line.removeprefix("Cluster/a: not checked: ") for line in text.splitlines()] == [
        "only the API server judges the rule has(self.spec)",
        "spec: only the API server judges the rule has(self.pools)",
        "spec.zone: only the API server judges that it has not changed",
        "spec.pools[]: only the API server judges the rule self.size < 9",
        "Cluster/a: ok, 2 settings given",
    ]
    status, text = cli("check", target, write("b.json", json.dumps(document)))
    assert status == 1
    assert "spec: required, since it has rules" in text
