"""Makes the model of a custom resource. It is a program whose settings are `spec` and `status`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, get_args, get_origin

import attrs

from flagkit.base.problems import DeclarationError
from flagkit.declare import Inspector, names
from flagkit.declare.checks import check_has_fields
from flagkit.declare.hints import Hooked
from flagkit.kinds import Kind, kinds_within
from flagkit.load.objects import Object
from flagkit.model import Options, Program
from flagkit.model.attributes import attributes_of
from flagkit.model.fields import Group, Naming, Section, Setting
from flagkit.model.flag import Flag
from flagkit.model.resource import ResourceNames
from flagkit.model.rule import Rule


def declare_resource(
    classes: dict[str, type],
    resource: ResourceNames,
    hooked: Hooked | None,
    spec_rules: list[dict[str, Any]],
) -> Program:
    """`classes` has the class of the spec, and perhaps that of the status."""
    inspector = Inspector("camel", hooked, is_resource=True)

    def kind_of(part: str, owner: type) -> Kind:
        cls = classes[part]
        if part == "status" and get_origin(cls) is dict and get_args(cls) == (str, Any):
            return inspector.kinds.of_item(cls, owner)
        check_has_fields(cls)
        kind = inspector.kinds.object_kind(cls)
        return kind.but(rules=tuple(spec_rules)) if part == "spec" and spec_rules else kind

    def read_fields(root: Group) -> list[Setting | Section]:
        return [
            Setting(root, part, Flag(""), False, kind_of(part.name, root.cls))
            for part in attributes_of(root.cls)
        ]

    root = Group(attrs.make_class(resource["kind"], list(classes)), read_fields, Naming("camel"))
    inspector.check(root, attrs.NOTHING)
    for part in root.settings():
        for kind in kinds_within(part.kind):
            if isinstance(kind, Object):
                for setting in kind.group.settings():
                    _check_tenants_may_set(setting)

    options = _options_for(resource)
    return Program(options, root, names.index_program(root, options))


def data_of_rules(kind: str, option: str, given: Iterable[Rule]) -> list[dict[str, Any]]:
    """Return the rules of one option of `Resource`, as a CRD spells them."""
    if isinstance(given, Iterable):
        rules = list(given)
        if all(isinstance(rule, Rule) for rule in rules):
            return [rule.data for rule in rules]
    raise DeclarationError(f"{kind}: {option} takes a list, such as [Rule(...)]")


def _options_for(resource: ResourceNames) -> Options:
    """A resource is read as a file is. It has no flags, no variables and no old names."""
    return Options(
        prog=resource["kind"],
        env_prefix="",
        defaults=attrs.NOTHING,
        config_flag=None,
        config_variable=None,
        optional_files=[],
        version=None,
        allow_positionals=False,
        unknown_env="ignore",
        sources=["file"],
        renamed={},
        removed={},
        resource=resource,
    )


def _check_tenants_may_set(setting: Setting) -> None:
    """Tenants write resources, so reading one must not touch the controller's disk."""
    waiting = [setting.kind]
    while waiting:
        kind = waiting.pop(0)
        if not isinstance(kind, Object):  # An object's settings are each checked by themselves.
            waiting += kind.parts()
        if kind.secret:
            raise setting.error("a resource cannot hold a Secret; let it name a Kubernetes Secret")
        if kind.reads_disk:
            raise setting.error(f"reading a {kind.name} opens a file; declare it as str")
        if kind.flat and kind.must_exist:
            raise setting.error("exists=True would look at the controller's disk; remove it")
