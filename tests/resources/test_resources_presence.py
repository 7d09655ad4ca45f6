"""Required sections, atomic objects, and whether a resource needs a spec."""

from typing import Annotated

import pytest
import yaml
from support import app, settings, write

from flagkit import DeclarationError, Flag, Resource, Rule

Source = settings("Source", claim=(str | None, None))
MODULE = """\
from typing import Annotated
import attrs
from flagkit import Flag, Resource
@attrs.frozen
class Source:
    claim: str | None = None
@attrs.frozen
class Spec:
    source: Annotated[Source, Flag({section})]
    others: tuple[Annotated[Source, Flag({item})], ...] = ()
resource = Resource(Spec, "example.com/v1", "Shot", {whole})
"""


def module(name, section="", item="", whole=""):
    return write(name, MODULE.format(section=section, item=item, whole=whole)) + ":resource"


def test_a_section_with_rules_and_no_default_is_required(cluster):
    spec = settings("Spec", source=Annotated[Source, Rule("has(self.claim)")])
    path = cluster.define(Resource(spec, "presence.example.com/v1", "Shot").docs("crd"))

    def create(spec):
        body = {"apiVersion": "presence.example.com/v1", "kind": "Shot", "spec": spec}
        return cluster.request("POST", path + "?dryRun=All", body | {"metadata": {"name": "a"}})

    assert create({"source": {"claim": "a"}})[0] == 201
    assert "spec.source: Required value" in create({})[1]["message"]


def test_a_status_patch_has_a_required_section_that_is_empty():
    status = settings("Status", source=Annotated[Source, Flag(required=True)])
    declared = Resource(settings("Spec"), "example.com/v1", "Shot", status=status)
    assert "source" in declared.status_patch(status(source=Source()), None)


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({"section": "required=True"}, "breaking: spec.source: the server now refuses"),
        ({"section": "atomic=True"}, "changed: spec.source: server-side apply merged"),
        ({"item": "atomic=True"}, "changed: spec.others[]: server-side apply merged"),
        ({"whole": "require_spec=True"}, "breaking: require_spec: the server now refuses"),
        ({"whole": "require_spec=False"}, "changed: require_spec: a resource may now"),
    ],
)
def test_diff_has_a_line_for_each_option(cli, options, line):
    status, output = cli("diff", module("old.py"), module("new.py", **options))
    assert status == 1 and output.startswith(line), output


def test_check_wants_the_spec_and_leaves_the_section_to_the_server(cli):
    target = module("shots.py", section="required=True", whole="require_spec=True")
    shot = {"apiVersion": "example.com/v1", "kind": "Shot", "metadata": {"name": "a"}}
    status, output = cli("check", target, write("a.yaml", yaml.safe_dump(shot)))
    assert status == 1 and "spec: required, but not set" in output
    assert "only the API server judges that it is given" in output


def test_an_option_in_the_wrong_place_is_refused():
    for field in (
        Annotated[int, Flag(required=True)],
        (Annotated[Source, Flag(required=True)], Source()),
        Annotated[list[int], Flag(atomic=True)],
    ):
        with pytest.raises(DeclarationError, match="=True is for"):
            Resource(settings("Spec", odd=field), "example.com/v1", "Shot")
    for hint in (
        Annotated[Source, Flag(required=True)],
        list[Annotated[Source, Flag(atomic=True)]],
    ):
        with pytest.raises(DeclarationError, match="a Resource"):
            app(odd=hint)
