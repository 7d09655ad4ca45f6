"""A structured file with overrides, modelled on Embedded Cluster's Config resource."""

from typing import Annotated, Any, Literal

import attrs
import yaml

from flagkit import Flag, FlagSet, Resource, merge_patch

SHIPPED_VALUES = {
    "admin-console": {"images": {"tag": "1.120", "pullPolicy": "IfNotPresent"}, "replicas": 1},
    "openebs": {"images": {"tag": "4.1", "pullPolicy": "IfNotPresent"}},
}


def is_yaml_table(instance: object, attribute: object, text: str) -> None:
    try:
        data = yaml.safe_load(text)
    except yaml.YAMLError:
        raise ValueError("must be valid YAML") from None
    if not isinstance(data, dict | None):
        raise ValueError("must be a YAML table")


@attrs.frozen
class Range:
    min: Annotated[int | None, Flag("The fewest nodes.", min=0)] = None
    max: Annotated[int | None, Flag("The most nodes.", min=0)] = None

    def __attrs_post_init__(self) -> None:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"min ({self.min}) is above max ({self.max})")


@attrs.frozen
class NodeCount:
    """How many nodes may have the role."""

    values: Annotated[tuple[int, ...] | None, Flag("The allowed counts.", exclusive="count")] = None
    range: Annotated[Range | None, Flag("The allowed range.", exclusive="count")] = None

    def describe(self) -> str:
        if self.range:
            most = "any number" if self.range.max is None else self.range.max
            return f"{self.range.min or 0} to {most}"
        return " or ".join(map(str, self.values or ())) or "any number"


@attrs.frozen
class Role:
    """What a node is for."""

    name: Annotated[str, Flag("The role's name.")]
    description: Annotated[str, Flag("What the installer says of it.")] = ""
    labels: Annotated[dict[str, str], Flag("Put on its nodes.")] = attrs.Factory(dict)
    node_count: NodeCount | None = None


@attrs.frozen
class Roles:
    controller: Annotated[Role, Flag("The control plane's role.")] = Role("controller")
    custom: Annotated[tuple[Role, ...], Flag("The other roles.")] = ()


@attrs.frozen
class Extensions:
    helm: dict[str, Any] = attrs.Factory(dict)
    """Repositories and charts, handed to Helm as they are."""


@attrs.frozen
class AddOn:
    """New values for a built-in add-on."""

    name: Annotated[Literal["admin-console", "openebs"], Flag("Which add-on.")]
    values: str = attrs.field(validator=is_yaml_table)
    """A YAML text, which is merged over the shipped values."""


@attrs.frozen
class Overrides:
    k0s: str = attrs.field(default="", validator=is_yaml_table)
    """A YAML text that patches the k0s configuration."""

    built_in_extensions: tuple[AddOn, ...] = ()
    """Changes to the add-ons."""


@attrs.frozen
class Spec:
    """What to install."""

    version: Annotated[str, Flag("The release to install.")] = "latest"
    roles: Roles = Roles()
    extensions: Extensions = Extensions()
    unsupported_overrides: Overrides = Overrides()


@attrs.frozen
class Config:
    """Plan the installation of a cluster."""

    api_version: Annotated[str, Flag("The resource's version.", flag=False, env=False)] = (
        "embeddedcluster.replicated.com/v1beta1"
    )
    kind: Annotated[Literal["Config"], Flag("The resource's kind.", flag=False, env=False)] = (
        "Config"
    )
    metadata: Annotated[dict[str, Any], Flag("Not read.", flag=False, env=False)] = attrs.Factory(
        dict
    )
    spec: Annotated[Spec, Flag(prefix=False)] = Spec()


flags = FlagSet(Config, "embedded-cluster", key_style="camel")
configs = Resource(Spec, "embeddedcluster.example.com/v1beta1", "Config")


def main() -> None:
    spec = flags.parse().spec
    print(f"installing {spec.version}")
    for role in (spec.roles.controller, *spec.roles.custom):
        print(f"nodes as {role.name}: {(role.node_count or NodeCount()).describe()}")
    values = dict(SHIPPED_VALUES)
    for add_on in spec.unsupported_overrides.built_in_extensions:
        values[add_on.name] = merge_patch(values[add_on.name], yaml.safe_load(add_on.values) or {})
    for name, merged in values.items():
        print(f"{name}: {merged}")


if __name__ == "__main__":
    main()
