"""What a resource has besides its fields: names, columns, scale, rules and conditions."""

import json
import pickle
import re
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import attrs
import pytest
import yaml
from support import wait_for, write

from flagkit import (
    Column,
    Condition,
    Conditions,
    ConfigError,
    DeclarationError,
    Quantity,
    Resource,
    Rule,
    Scale,
)


@attrs.frozen
class Pool:
    name: str
    weight: float = 1.0


@attrs.frozen
class Spec:
    zone: str = "a"
    replicas: int = 1
    is_paused: bool = False
    memory: Quantity | None = None
    pools: tuple[Pool, ...] = ()
    limits: dict[str, int] = attrs.field(factory=dict)
    extra: dict[str, Any] = attrs.field(factory=dict)


@attrs.frozen
class Status:
    replicas: int = 0
    selector: str = ""
    conditions: Conditions = Conditions()


READY = '.status.conditions[?(@.type=="Ready")]'
LONG_AGO = datetime(2020, 1, 2, tzinfo=timezone.utc)
OLD = Conditions([Condition("Ready", "True", "Done", "", LONG_AGO)])
EVERYTHING = {
    "singular": "onefleet",
    "list_kind": "Armada",
    "categories": ["ships"],
    "labels": {"example.com/tier": "1"},
    "annotations": {"note": "{{ a|b }}"},
    "columns": [
        Column("Zone", ".spec.zone", help="Where."),
        Column("Wanted", ".spec.replicas", format="int32"),
        Column("Ready", f"{READY}.status"),
        Column("Memory", ".spec.memory", wide=True),
    ],
    "scale": Scale(".spec.replicas", ".status.replicas", ".status.selector"),
    "object_rules": [Rule("self.metadata.name != 'bad'", "needs a better name")],
}


def fleets(api_version="whole.test/v1", **options):
    return Resource(Spec, api_version, "Fleet", status=Status, **options)


def definition(resource):
    return yaml.safe_load(resource.docs("crd"))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (".spec.replicas", "integer"),
        (".spec.isPaused", "boolean"),
        (".spec.memory", "string"),
        (".spec.pools", "string"),
        (".spec.pools[0].weight", "number"),
        ('.spec.pools[?(@.name == "a.b)]")].weight', "number"),
        (r".spec.limits.example\.com/gpu", "integer"),
        (".spec['replicas']", "integer"),
        (f"{READY}.lastTransitionTime", "date"),
        (".metadata.creationTimestamp", "date"),
        (".metadata.labels.app", "string"),
    ],
)
def test_a_column_takes_its_type_from_the_class(path, expected):
    [version] = definition(fleets(columns=[Column("A", path)]))["spec"]["versions"]
    assert version["additionalPrinterColumns"] == [
        {"name": "A", "type": expected, "jsonPath": path}
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"columns": [Column("A", ".spec.is_paused")]}, ".spec has no .is_paused (it has zone,"),
        ({"columns": [Column("A", ".spec.pools.name")]}, ".spec.pools has no .name"),
        ({"columns": [Column("A", ".spec.zone[0]")]}, ".spec.zone has no [0]"),
        ({"columns": [Column("A", '.spec.pools[?(@.nam=="a")].name')]}, "[*] has no .nam "),
        ({"columns": [Column("A", ".sepc.zone")]}, "the resource has no .sepc"),
        ({"columns": [Column("A", ".spec.extra.a")]}, "give type="),
        ({"columns": [Column("A", "spec.zone")]}, "with a dot"),
        ({"columns": [Column("A", ".spec.zone", type="int")]}, "type='int' is not a choice"),
        ({"columns": [".spec.zone"]}, "write each column as"),
        ({"scale": Scale(".spec.zone", ".status.replicas")}, "must lead to an int"),
        ({"scale": Scale(".spec.replicas", ".spec.replicas")}, "must lead into .status"),
        ({"scale": Scale(".spec.replicas", ".status.size")}, "leads nowhere"),
        ({"scale": Scale(".spec.replicas", ".status.replicas", ".spec.limits")}, "to a str"),
        ({"categories": "all"}, "takes a list"),
        ({"singular": "Fleet"}, "lower case"),
        ({"list_kind": "Fleet"}, "unlike the kind"),
        ({"labels": {"a": "b c"}}, "not a valid label"),
        ({"annotations": {"a": 1}}, "dict of str to str"),
        ({"object_rules": ["true"]}, "Rule"),
    ],
)
def test_mistakes_are_refused_at_once(options, words):
    with pytest.raises(DeclarationError, match=re.escape(words)):
        fleets(**options)


def test_a_column_with_a_type_may_point_anywhere():
    resource = fleets(columns=[Column("A", ".status.kopf.progress", type="string")])
    assert ".status.kopf.progress" in resource.docs("crd")


def test_only_the_crd_of_a_group_of_kubernetes_needs_approval(cluster):
    assert fleets("whole.k8s.io/v1").read({}) == Spec()
    for annotations in [{}, {"api-approved.kubernetes.io": "yes"}]:
        with pytest.raises(DeclarationError, match="Kubernetes' own"):
            fleets("whole.k8s.io/v1", annotations=annotations).docs("crd")
    for at, approval in enumerate(["unapproved, a test", "https://example.com/pull/1"]):
        resource = fleets(f"a{at}.k8s.io/v1", annotations={"api-approved.kubernetes.io": approval})
        assert cluster.call("GET", cluster.define(resource.docs("crd")))["items"] == []


def test_markdown_shows_everything():
    text = fleets(**EVERYTHING).docs("markdown")
    assert "| Zone | `.spec.zone` | string | Where. |" in text
    assert "| Memory (with `-o wide`) |" in text
    for words in ["`onefleet`", "`Armada`", "`ships`", "`example.com/tier=1`", "`note={{ a|b }}`"]:
        assert words in text
    for words in ["sets `.spec.replicas`", "self.metadata.name != 'bad'", "`lastTransitionTime`"]:
        assert words in text


def test_the_usual_names_change_no_snapshot():
    spelled_out = fleets(singular="fleet", list_kind="FleetList", labels={}, columns=[])
    assert spelled_out.docs("snapshot") == fleets().docs("snapshot")


@pytest.mark.parametrize(
    ("option", "when_added", "when_removed"),
    [
        ("singular", "breaking", "breaking"),
        ("list_kind", "breaking", "breaking"),
        ("categories", "compatible", "breaking"),
        ("labels", "compatible", "changed"),
        ("annotations", "compatible", "compatible"),
        ("columns", "compatible", "changed"),
        ("scale", "compatible", "breaking"),
        ("object_rules", "breaking", "compatible"),
    ],
)
def test_diff_judges_each_option(cli, option, when_added, when_removed):
    write("without.json", fleets().docs("snapshot"))
    write("with.json", fleets(**{option: EVERYTHING[option]}).docs("snapshot"))

    def verdicts(old, new):
        output = cli("diff", old, new)[1]
        assert option in output
        return set(re.findall(r"(?m)^(breaking|changed|compatible)", output.lower()))

    assert verdicts("without.json", "with.json") == {when_added}
    assert verdicts("with.json", "without.json") == {when_removed}


def test_check_reads_conditions_and_lists_the_rules_on_the_object(cli):
    write(
        "fleet.py",
        "import attrs\nfrom flagkit import *\n"
        "@attrs.frozen\nclass Spec:\n    size: int = 1\n"
        "@attrs.frozen\nclass Status:\n    conditions: Conditions = Conditions()\n"
        "fleets = Resource(Spec, 'whole.test/v1', 'Fleet', status=Status,\n"
        "                  object_rules=[Rule('self.metadata.name.size() < 9')])\n",
    )
    status = fleets().write(Status(conditions=OLD))
    write("good.yaml", json.dumps(body("a", status={"conditions": status["conditions"]})))
    write("bad.yaml", json.dumps(body("a", status={"conditions": status["conditions"] * 2})))
    good = "".join(map(str, cli("check", "fleet.py:fleets", "good.yaml")))
    assert "not checked" in good and "self.metadata.name.size() < 9" in good
    assert "status.conditions[1]" in "".join(map(str, cli("check", "fleet.py:fleets", "bad.yaml")))


def test_a_condition_keeps_its_time_until_its_status_changes():
    same = OLD.set("Synced", "Unknown", reason="New").set("Ready", True, reason="Again")
    assert [condition.type for condition in same] == ["Ready", "Synced"]
    assert same.get("Ready") == Condition("Ready", "True", "Again", "", LONG_AGO)
    assert same.set("Ready", False, reason="Lost").get("Ready").last_transition_time > LONG_AGO
    assert OLD.get("Synced") is None and OLD.get("Ready").reason == "Done"
    assert repr(pickle.loads(pickle.dumps(same))) == repr(same)
    with pytest.raises(ValueError, match="not a status"):
        OLD.set("Ready", "true", reason="Done")
    with pytest.raises(ConfigError, match="reason"):
        fleets().write(Status(conditions=OLD.set("Ready", True, reason="two words")))


@pytest.mark.parametrize(
    "time", ["2020-01-02T00:00:00Z", "2020-01-02T00:00:00+00:00", "2020-01-02T00:00:00.000Z"]
)
def test_a_time_that_another_program_spelled_is_no_reason_for_a_patch(time):
    resource = fleets()
    stored = resource.write(Status(conditions=OLD))
    stored["conditions"][0]["lastTransitionTime"] = time
    conditions = resource.read_status(stored).conditions.set("Ready", True, reason="Done")
    assert resource.status_patch(Status(conditions=conditions), stored) == {}
    assert resource.status_patch(Status(2, conditions=conditions), stored) == {"replicas": 2}


def body(name, **parts):
    return {"apiVersion": "whole.test/v1", "kind": "Fleet", "metadata": {"name": name}, **parts}


@pytest.fixture(scope="module")
def path(cluster):
    return cluster.define(fleets(**EVERYTHING).docs("crd"))


def test_the_server_has_the_names_the_columns_and_the_rule(cluster, path):
    cluster.call("POST", path, body("shown", spec={"zone": "north", "memory": "1Gi"}))
    cluster.call("PATCH", f"{path}/shown/status", {"status": fleets().write(Status(1, "", OLD))})
    wait_for(lambda: "shown" in cluster.kubectl("get", "ships").stdout)
    table = cluster.kubectl("get", "onefleet", "shown").stdout
    assert table.split() == ["NAME", "ZONE", "WANTED", "READY", "shown", "north", "1", "True"]
    assert cluster.kubectl("get", "onefleet", "shown", "-owide").stdout.split()[-1] == "1Gi"
    assert cluster.call("GET", path)["kind"] == "Armada"
    found = json.loads(cluster.kubectl("get", "crd", "-lexample.com/tier=1", "-ojson").stdout)
    assert found["items"][0]["metadata"]["annotations"] == {"note": "{{ a|b }}"}
    status, answer = cluster.request("POST", path, body("bad"))
    assert status == 422 and "needs a better name" in answer["message"]


def test_kubectl_scales_it(cluster, path):
    cluster.call("POST", path, body("scaled"))
    cluster.call("PATCH", f"{path}/scaled/status", {"status": fleets().write(Status(2, "a=b"))})
    wait_for(lambda: cluster.kubectl("scale", "onefleet/scaled", "--replicas=5").returncode == 0)
    assert fleets().read(cluster.call("GET", f"{path}/scaled")["spec"]).replicas == 5
    assert cluster.call("GET", f"{path}/scaled/scale")["status"] == {
        "replicas": 2,
        "selector": "a=b",
    }


def test_two_field_managers_each_keep_their_own_condition(cluster, path):
    resource = fleets()
    cluster.call("POST", path, body("shared"))

    def stored():
        return resource.read_status(cluster.call("GET", f"{path}/shared").get("status")).conditions

    def apply(manager, type, status):
        mine = stored().set(type, status, reason="Seen").get(type)
        data = resource.write(Status(conditions=Conditions([mine])), nulls=False)
        file = write(Path(f"{manager}.json"), json.dumps(body("shared", status=data)))
        options = "--server-side", "--subresource=status", f"--field-manager={manager}"
        done = cluster.kubectl("apply", *options, "-f", file)
        assert done.returncode == 0, done.stderr

    apply("first", "Ready", True)
    apply("second", "Synced", True)
    apply("first", "Ready", False)
    assert {each.type: each.status for each in stored()} == {"Ready": "False", "Synced": "True"}


def test_a_second_reconcile_with_nothing_new_sends_no_patch(cluster, path):
    resource = fleets()
    cluster.call("POST", path, body("calm"))

    def reconcile(is_ready):
        old = cluster.call("GET", f"{path}/calm").get("status")
        conditions = resource.read_status(old).conditions.set("Ready", is_ready, reason="Seen")
        patch = resource.status_patch(Status(conditions=conditions), old)
        if patch:
            cluster.call("PATCH", f"{path}/calm/status", {"status": patch})
        return patch

    assert reconcile(True)["conditions"][0]["status"] == "True"
    assert reconcile(True) == {}
    assert list(reconcile(False)) == ["conditions"]
