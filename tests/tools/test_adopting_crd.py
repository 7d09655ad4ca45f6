"""`flagkit adopt crd.yaml`, and a CRD's file as OLD for `flagkit diff`."""

import copy
import importlib.util
import json
import random
import sys
from pathlib import Path

import pytest
import yaml
from support import ROOT, python, write

from flagkit import ConfigError

SHOP = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: shops.old.example.com, labels: {team: retail}}
spec:
  group: old.example.com
  scope: Namespaced
  names: {kind: Shop, plural: shops, shortNames: [sh], categories: [all]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.tills, statusReplicasPath: .status.tills}
    additionalPrinterColumns:
    - {name: Zone, jsonPath: .spec.zone, type: string, description: Where., priority: 1}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        x-kubernetes-validations: [{rule: "size(self.metadata.name) < 20"}]
        properties:
          spec:
            type: object
            required: [zone]
            x-kubernetes-validations: [{rule: "self.tills != 5", message: not five}]
            properties:
              tills: {type: integer, format: int32, minimum: 0, exclusiveMinimum: true, default: 2}
              zone:
                type: string
                description: 'Says \"\"\" and {{ x }}.'
                pattern: '^[a-z]+$'
                x-kubernetes-validations: [{rule: self == oldSelf, reason: FieldValueForbidden}]
              from: {type: string, enum: ["on", "On", ""], default: "on"}
              isCA: {type: boolean}
              share: {type: number, minimum: 0, maximum: 1}
              opened: {type: string, format: date-time, default: "2020-01-01T00:00:00Z"}
              link: {type: string, format: uri-reference}
              port: {x-kubernetes-int-or-string: true, default: "5"}
              note: {type: string, nullable: true, default: none}
              tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
              prices: {type: object, maxProperties: 2, additionalProperties: {type: integer}}
              owner: &person
                type: object
                required: [name]
                properties: {name: {type: string, maxLength: 8}, age: {type: integer, default: 30}}
              clerks:
                type: array
                maxItems: 3
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: *person
          status:
            type: object
            properties: {tills: {type: integer}}
"""
SAMPLE = {
    "zone": "north",
    "tills": 3,
    "from": "On",
    "isCA": True,
    "share": 0.5,
    "opened": "2021-02-03T04:05:06Z",
    "link": "a/b",
    "port": 80,
    "note": "hello",
    "tags": ["a", "b"],
    "extra": {"a": [1]},
    "prices": {"tea": 1},
    "owner": {"name": "boss"},
    "clerks": [{"name": "a", "age": 20}, {"name": "b"}],
}
SPOILERS = [None, "", "a", "A long text %", 0, 5, 2**31, 1.5, True, [], ["a", "a"], {}, {"a": 1}]


def version_of(definition):
    return definition["spec"]["versions"][0]


def shop_with(**properties):
    definition = yaml.safe_load(SHOP)
    spec = version_of(definition)["schema"]["openAPIV3Schema"]["properties"]["spec"]
    spec["properties"].update(properties)
    return write("crd.json", json.dumps(definition))


@pytest.fixture
def shops(cli, monkeypatch):
    status, output = cli("adopt", write("crd.yaml", SHOP), "--output", "shops.py")
    assert status == 0, output
    spec = importlib.util.spec_from_file_location("shops", "shops.py")
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "shops", module)  # Help is read from the module's source.
    spec.loader.exec_module(module)
    return module.resource


def test_the_module_writes_the_same_names_columns_and_rules(shops):
    old, new = yaml.safe_load(SHOP), yaml.safe_load(shops.docs("crd"))
    assert new["metadata"] == old["metadata"]
    assert new["spec"]["names"] == old["spec"]["names"] | {"singular": "shop"}
    for key in ("subresources", "additionalPrinterColumns"):
        assert version_of(new)[key] == version_of(old)[key]

    def rules(definition):
        root = version_of(definition)["schema"]["openAPIV3Schema"]
        spec = root["properties"]["spec"]
        places = root, spec, spec["properties"]["zone"]
        return [place["x-kubernetes-validations"] for place in places]

    assert rules(new) == rules(old)


def test_the_classes_read_a_sample_and_share_a_shape(shops):
    shop = shops.read(SAMPLE, strict=True)
    assert (shop.from_, shop.is_ca, shop.opened.year, shop.owner.age) == ("On", True, 2021, 30)
    assert type(shop.owner) is type(shop.clerks[0])
    assert shops.read({"zone": "a"}).port == "5"


def test_the_module_passes_ruff_and_mypy(shops):
    for command in ("ruff check --isolated", "ruff format --isolated --check", "mypy --strict"):
        done = python("-m", *command.split(), "shops.py", env={"MYPYPATH": str(ROOT)})
        assert done.returncode == 0, done.stdout + done.stderr


def test_our_own_conditions_are_adopted_as_conditions(cli):
    source = """\
import attrs
from flagkit import Conditions, Resource
@attrs.frozen
class Spec:
    pass
@attrs.frozen
class Status:
    conditions: Conditions = Conditions()
resource = Resource(Spec, "example.com/v1", "Shop", status=Status)
"""
    cli("docs", write("own.py", source) + ":resource", "--format=crd", "--output=crd.yaml")
    status, output = cli("adopt", "crd.yaml")
    assert status == 0, output
    assert "conditions: Conditions" in output


@pytest.mark.parametrize(
    ("schema", "line"),
    [
        ({"type": "string", "format": "uuid"}, 'its format is not carried over: "uuid"'),
        ({"type": "string", "pattern": r"\p{L}"}, "its pattern is not carried over"),
        ({"type": "number", "multipleOf": 0.5}, "its multipleOf is not carried over"),
        ({"type": "integer", "multipleOf": 1.5}, "its multipleOf is not carried over"),
        ({"type": "string", "nullable": True, "enum": ["a", None]}, "its enum refused null"),
        ({"type": "integer", "minimum": 0.5}, "its minimum is not carried over"),
        ({"type": "integer", "not": {"enum": [1]}}, "its not is not carried over"),
        ({"x-kubernetes-preserve-unknown-fields": True, "default": 3}, "took any value"),
        ({"type": "object", "x-kubernetes-embedded-resource": True}, "its x-kubernetes-embedded"),
    ],
)
def test_what_is_lost_is_a_line_of_adopt_and_of_diff(cli, schema, line):
    file = shop_with(odd=schema)
    status, output = cli("adopt", file, "--output", "shops.py")
    assert status == 1 and f"breaking: spec.odd: {line}" in output
    assert f"# Breaking in spec.odd: {line}" in Path("shops.py").read_text()
    status, output = cli("diff", file, "shops.py:resource")
    assert status == 1 and f"breaking: spec.odd: {line}" in output
    assert cli("diff", file, "shops.py:resource", "--allow", "spec.odd")[0] == 0


def test_an_empty_key_gets_a_line_and_no_field(cli):
    status, output = cli("adopt", shop_with(**{"": {"type": "string"}}))
    assert status == 1 and 'breaking: spec."": is not carried over' in output
    assert "is new" not in output


def test_diff_sees_an_edit_of_the_module(cli, shops):
    assert cli("diff", "crd.yaml", "shops.py:resource")[0] == 0
    write("edited.py", Path("shops.py").read_text().replace("max_length=8", "max_length=4"))
    status, output = cli("diff", "crd.yaml", "edited.py:resource")
    assert status == 1 and "breaking: spec.owner.name" in output


def test_the_ending_of_the_file_may_be_in_upper_case(cli):
    assert cli("adopt", write("SHOP.YAML", SHOP)) == cli("adopt", write("shop.yaml", SHOP))


def test_kind_chooses_among_several(cli):
    stall = SHOP.replace("Shop", "Stall").replace("shops", "stalls")
    file = write("all.yaml", f"kind: Namespace\n---\n{SHOP}---\n{stall}")
    several = "flagkit: all.yaml has several CRDs: Shop and Stall; choose one with --kind\n"
    assert cli("adopt", file) == (2, several)
    assert "no CRD of the kind Cart; it has Shop and Stall" in cli("adopt", file, "--kind=Cart")[1]
    assert cli("adopt", file, "--kind=stall", "--output=stalls.py")[0] == 0
    assert cli("diff", file, "stalls.py:resource", "--kind=Stall")[0] == 0


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("kind: Namespace\n", "has no CustomResourceDefinition"),
        ("", "has no CustomResourceDefinition"),
        ("{{- if .Values.crds }}\n" + SHOP + "{{- end }}\n", "is a chart's template"),
        (SHOP.replace("retail", '"{{ .Values.team }}"'), "is a chart's template"),
        (SHOP.replace("k8s.io/v1", "k8s.io/v1beta1"), "not of apiextensions.k8s.io/v1"),
        (SHOP.replace("storage: true", "storage: false"), "no version has storage: true"),
        (SHOP.replace("required: [zone]", "required: zone"), "spec.required has the wrong type"),
        (SHOP.replace("default: 2}", "default: [2]}"), "tills.default has the wrong type"),
    ],
)
def test_a_file_without_a_usable_crd_gets_one_line(cli, text, line):
    status, output = cli("adopt", write("crd.yaml", text))
    assert status == 2 and line in output and output.count("\n") == 1


def places_in(data):
    if isinstance(data, (dict, list)):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from places_in(data[key])


def test_the_server_gives_the_same_verdicts_under_both_crds(cluster, shops):
    written = shops.docs("crd").replace("old.example.com", "new.example.com")
    paths = {"old": cluster.define(SHOP), "new": cluster.define(written)}

    def stored(side, spec):
        body = {"apiVersion": f"{side}.example.com/v1", "kind": "Shop", "spec": spec}
        body["metadata"] = {"name": "a"}
        status, answer = cluster.request("POST", paths[side] + "?dryRun=All", body)
        if status != 201:
            return None
        try:
            return shops.read(answer["spec"])
        except ConfigError as error:  # The server admits a list for any text that has a format.
            return str(error)

    assert stored("old", SAMPLE) == stored("new", SAMPLE) == shops.read(SAMPLE)
    chance = random.Random(1)
    refused = 0
    for _ in range(300):
        spec = copy.deepcopy(SAMPLE)
        holder, key = chance.choice(list(places_in(spec)))
        if chance.random() < 0.2:
            del holder[key]
        else:
            holder[key] = chance.choice(SPOILERS)
        before = stored("old", spec)
        assert before == stored("new", spec), spec
        if before is None:
            refused += 1
    assert 50 < refused < 250


PLAIN = {"type": "object", "properties": {"a": {"type": "integer"}}}
ATOMIC = {"x-kubernetes-map-type": "atomic"}


def holding(inner):
    return {"type": "object", "required": ["inner"], "properties": {"inner": inner}}


@pytest.mark.parametrize("is_required", [False, True])
@pytest.mark.parametrize(
    ("name", "spec"),
    [
        ("plain", PLAIN),
        ("nested", holding(holding(PLAIN))),
        ("ruled", holding(PLAIN | {"x-kubernetes-validations": [{"rule": "has(self.a)"}]})),
        ("atomic", holding(PLAIN | ATOMIC)),
        ("items", holding({"type": "array", "items": PLAIN | ATOMIC})),
        ("map", holding({"type": "object", "additionalProperties": {"type": "integer"}} | ATOMIC)),
    ],
)
def test_what_is_required_or_atomic_is_carried_over(cli, cluster, name, spec, is_required):
    old = yaml.safe_load(SHOP.replace("old.example", f"{name}{is_required}.old.example".lower()))
    root = {"type": "object", "properties": {"spec": spec}}
    if is_required:
        root["required"] = ["spec"]
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}
    old["spec"]["versions"] = [version]
    assert cli("adopt", write("crd.json", json.dumps(old)), "--output=shops.py") == (0, "")
    assert cli("diff", "crd.json", "shops.py:resource")[0] == 0
    cli("docs", "shops.py:resource", "--format=crd", "--output=new.yaml")

    def verdicts(text):
        path = cluster.define(text) + "?dryRun=All"
        group = yaml.safe_load(text)["spec"]["group"]
        body = {"apiVersion": f"{group}/v1", "kind": "Shop", "metadata": {"name": "a"}}
        specs = [None, {}, *({"inner": inner} for inner in ({}, {"a": 1}, {"inner": {}}, [{}]))]
        return [cluster.request("POST", path, body | {"spec": spec})[0] for spec in specs]

    before = verdicts(json.dumps(old))
    assert 201 in before
    assert verdicts(Path("new.yaml").read_text().replace("old.example", "new.example")) == before
