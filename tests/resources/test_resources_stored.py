"""What a real API server stores: statuses, nulls and selectors, and a CRD that Helm rendered."""

import itertools
import random
from datetime import datetime, timedelta, timezone
from typing import Annotated, Any, Literal

import attrs
import pytest
import yaml
from support import program, run, settings, write

from flagkit import ConfigError, Flag, Resource, Selector

NUMBERS = itertools.count()


class Served:
    """A resource of its own kind, whose CRD the server has."""

    def __init__(self, cluster, spec, status=None):
        self.cluster, self.kind = cluster, f"Stored{next(NUMBERS)}"
        self.resource = Resource(spec, "stored.test/v1", self.kind, status=status)
        self.path = cluster.define(self.resource.docs("crd"))

    def manifest(self, spec):
        head = {"apiVersion": "stored.test/v1", "kind": self.kind, "metadata": {"name": "a"}}
        return head | {"spec": spec}

    def admits(self, spec):
        status, answer = self.cluster.request(
            "POST", self.path + "?dryRun=All", self.manifest(spec)
        )
        assert status in (201, 422), answer
        return status == 201

    def create(self):
        self.cluster.call("POST", self.path, self.manifest({}))
        return self

    def patch(self, status):
        return self.cluster.call("PATCH", f"{self.path}/a/status", {"status": status})["status"]

    def check(self, cli, spec):
        globals()["CHECKED"] = self.resource
        file = write("m.yaml", yaml.safe_dump(self.manifest(spec)))
        return cli("check", f"{__name__}:CHECKED", file)


@attrs.frozen
class Running:
    node: str
    kind: Literal["running"] = "running"


@attrs.frozen
class Failed:
    reason: str | None = "unknown"
    kind: Literal["failed"] = "failed"


@attrs.frozen
class Probe:
    error: str | None
    phase: str | None = "Pending"


@attrs.frozen
class Status:
    error: str | None
    phase: str | None = "Pending"
    ready: dict[str, int] = attrs.Factory(dict)
    state: Running | Failed | None = None
    probe: Probe = Probe("none yet")
    last: Probe | None = Probe(None)
    probes: tuple[Probe, ...] = ()
    by_node: dict[str, Probe] = attrs.Factory(dict)
    ratio: float = 1.0
    since: datetime | None = None
    extra: dict[str, Any] = attrs.Factory(dict)


EMPTY = settings("Spec")
PROBES = [Probe(None, None), Probe("a"), Probe(None, "Done")]
VALUES = {
    "error": [None, "boom"],
    "phase": [None, "Pending", "Done"],
    "ready": [{}, {"a": 1, "b": 2}, {"b": 2}],
    "state": [None, Running("n1"), Failed(), Failed(None)],
    "probe": PROBES,
    "last": [None, *PROBES],
    "probes": [(), tuple(PROBES)],
    "by_node": [{}, {"a": PROBES[0]}, {"a": PROBES[1], "b": PROBES[2]}],
    "ratio": [1.0, 0.5],
    "since": [None, datetime(2030, 1, 31, 9, 0, 0, 5, timezone(timedelta(hours=2)))],
    "extra": [{}, {"a": 1}, {"a": True}, {"a": {"b": [None]}}, {"a": {"c": {}}}, {"a": {}}],
}


def test_any_status_can_follow_any_other(cluster):
    served, rng = Served(cluster, EMPTY, Status).create(), random.Random(0)
    things = served.resource
    kopfs = {"kopf": {"progress": {"reconcile": {"retries": 1}}}, "reconcile": "its result"}
    stored = served.patch(kopfs)
    assert things.read_status(stored) == things.read_status(None)
    for _ in range(150):
        status = Status(**{name: rng.choice(values) for name, values in VALUES.items()})
        stored = served.patch(things.status_patch(status, stored))
        assert repr(things.read_status(stored, strict=True)) == repr(status)
        assert things.status_patch(status, stored) == {}
        assert kopfs.items() <= stored.items()


def test_none_clears_an_optional_field(cluster):
    served = Served(cluster, EMPTY, Status).create()
    served.patch(served.resource.write(Status("boom", "Done")))
    stored = served.patch(served.resource.write(Status(None, None, probe=Probe(None, None))))
    assert not {"error", "phase"} & stored.keys() and stored["probe"] == {}


def test_a_patch_has_only_what_changed():
    things = Resource(EMPTY, "stored.test/v1", "Thing", status=Status)
    old = things.write(Status("a", ready={"a": 1, "b": 2}, state=Running("n1")), nulls=False)
    assert things.status_patch(Status(None, ready={"b": 2}, state=Failed()), old) == {
        "error": None,
        "ready": {"a": None},
        "state": {"kind": "failed", "node": None, "reason": "unknown"},
    }
    with pytest.raises(ConfigError, match=r"status\.extra\.a: .* cannot store a null"):
        things.status_patch(Status(None, extra={"a": None}), old)


def test_a_status_without_nulls_suits_server_side_apply(cluster):
    served = Served(cluster, EMPTY, Status).create()
    apply = "apply", "--server-side", "--subresource=status", "-f", "-"
    for status in Status("boom", probes=tuple(PROBES)), Status(None, None, last=None):
        manifest = served.manifest({}) | {"status": served.resource.write(status, nulls=False)}
        result = cluster.kubectl(*apply, input=yaml.safe_dump(manifest))
        assert result.returncode == 0, result.stderr
        stored = cluster.call("GET", f"{served.path}/a")["status"]
        assert served.resource.read_status(stored) == status


def test_a_free_form_status(cluster):
    served = Served(cluster, EMPTY, dict[str, Any]).create()
    things, stored = served.resource, None
    assert things.read_status(None) == {}
    for status in {"a": {"b": "1", "c": [2]}, "d": 3}, {"a": {"b": "1"}}, {}:
        stored = served.patch(things.status_patch(status, stored))
        assert things.read_status(stored) == things.write(status) == status
    assert things.status_patch({"a": None, "b": None}, {"a": 1}) == {"a": None}
    assert all("status" in things.docs(format) for format in ("crd", "snapshot"))
    assert "### spec" in things.docs("markdown")


Job = settings("Job", ttl=(timedelta | None, timedelta(hours=1)), note=(str | None, None))
WithNulls = settings(
    "Spec",
    job=(Job, Job()),
    jobs=(tuple[Job, ...], ()),
    limits=(dict[str, int | None], attrs.Factory(lambda: {"a": None})),
    forever=(tuple[Job, ...], (Job(ttl=None),)),
    retry=(Job | None, Job()),
)


@pytest.mark.parametrize(
    ("spec", "warned"),
    [
        ({"job": {"ttl": None}}, "spec.job.ttl"),
        ({"jobs": [{}, {"ttl": None}]}, "spec.jobs[1].ttl"),
        ({"limits": {"b": None}}, "spec.limits.b"),
        ({"retry": None}, "spec.retry"),
        ({"job": {"note": None}, "jobs": None}, None),
    ],
)
def test_check_warns_of_a_null_that_kubectl_drops(cluster, cli, spec, warned):
    served = Served(cluster, WithNulls)
    status, output = served.check(cli, spec)
    assert status == 0 and output.count("warning: ") == (1 if warned else 0), output
    assert warned is None or f"{warned}: plain kubectl apply drops a null" in output
    assert cluster.kubectl("apply", "-f", "m.yaml").returncode == 0
    stored = cluster.call("GET", f"{served.path}/a")["spec"]
    assert (served.resource.read(stored) == served.resource.read(spec)) == (warned is None)


def test_check_warns_of_a_null_that_is_required(cluster, cli):
    served = Served(cluster, settings("Spec", ttl=int | None))
    assert "spec.ttl: required, but not set, once plain" in served.check(cli, {"ttl": None})[1]
    assert "Required value" in cluster.kubectl("apply", "-f", "m.yaml").stderr


def test_no_default_in_the_crd_holds_a_null():
    text = Resource(WithNulls, "stored.test/v1", "Thing").docs("crd")
    assert 'default: "1h"' in text and not any(line.endswith(" null") for line in text.split("\n"))


def test_a_selector_with_an_unknown_key_is_refused(cluster, cli):
    served = Served(
        cluster, settings("Spec", one=(Selector | None, None), more=(list[Selector], ()))
    )
    labels, exists = {"matchLabels": {"app": "db"}}, {"key": "a", "operator": "Exists"}
    expressions = {"matchExpressions": [exists]}
    for good in {}, labels, expressions, labels | expressions:
        assert served.admits({"one": good, "more": [good]})
    for bad in (
        {"app": "db"},
        {"matchLabel": {"app": "db"}},
        labels | {"matchExpression": [exists]},
        labels | expressions | {"app": "db"},
        {"matchExpressions": [exists | {"value": "b"}]},
    ):
        for spec in {"one": bad}, {"more": [bad]}:
            assert not served.admits(spec)
            with pytest.raises(ConfigError, match="unknown key"):
                served.resource.read(spec)
    status, output = served.check(cli, {"one": {"matchLabels": {"app": None}}})
    assert status == 1 and "would match too much" in output


@pytest.mark.parametrize(
    ("hint", "good", "bad"),
    [
        (set[str], ["a", "b"], ["a", "a"]),
        (frozenset[int], [1, 2], [1, 2, 1]),
        (datetime, "2030-01-31T09:00:00.5+02:00", "2030-01-31T09:00:00"),
        (datetime, "2030-01-31T09:00:00Z", "2030-01-31 09:00:00Z"),
    ],
)
def test_check_and_the_server_refuse_the_same(cluster, cli, hint, good, bad):
    served = Served(cluster, settings("Spec", x=hint))
    status, output = served.check(cli, {"x": good})
    assert served.admits({"x": good}) and status == 0 and "/a: ok" in output
    assert not served.admits({"x": bad}) and served.check(cli, {"x": bad})[0] == 1


@pytest.mark.parametrize("name", ["Int", "String", "Duration", "Datetime"])
def test_an_own_type_is_not_taken_for_its_namesake(cluster, name):
    own = type(name, (str,), {"parse": classmethod(lambda cls, text: cls(text))})
    served = Served(cluster, settings("Spec", one=own, by_key=dict[own, int], all=set[own]))
    assert served.admits({"one": "ten", "byKey": {"ten": 1}, "all": ["ten"]})
    text = served.resource.docs("crd")
    assert "does not check spec.byKey: its keys" in text and "list-type" not in text


@pytest.mark.parametrize(
    "text", ["Such as {{ .Name }}.", "{{{a}}} \\{{", "One\n{{- end }}\ntwo\n", "Not <no value>."]
)
def test_the_crd_passes_through_a_charts_templates(text):
    spec = settings(
        "Spec",
        name=(Annotated[str, Flag(text)], text),
        labels=(dict[str, str], attrs.Factory(lambda: {"{{ a }}": "b"})),
        # The rule on these keys costs too much, so a comment quotes the pattern.
        rows=list[dict[Annotated[str, Flag(pattern="^{{a")], int]],
    )
    crd = Resource(spec, "stored.test/v1", "Thing").docs("crd")
    assert "{{" not in crd and "# The API server does not check spec.rows" in crd
    write("chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 1.0.0\n")
    write("chart/templates/crd.yaml", crd)
    rendered = yaml.safe_load(run(program("helm"), "template", "chart", check=True).stdout)
    assert rendered == yaml.safe_load(crd)
    schema = rendered["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    name = schema["properties"]["spec"]["properties"]["name"]
    assert name["default"] == text and name["description"].split() == text.split()
