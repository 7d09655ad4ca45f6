"""Lists of objects, modelled on the Jenkins project's AKS cluster."""

from __future__ import annotations

import re
from ipaddress import IPv4Network
from typing import Annotated

import attrs

from flagkit import Flag, FlagSet, IntOrPercent, Quantity, Secret


@attrs.frozen
class Taint:
    key: str
    value: str
    effect: str

    @classmethod
    def parse(cls, text: str) -> Taint:
        match = re.fullmatch(
            r"([\w./-]+)(?:=([\w.-]*))?:(NoSchedule|PreferNoSchedule|NoExecute)", text
        )
        if not match:
            raise ValueError("not a taint; write key=value:NoSchedule")
        return cls(*match.groups(""))

    def __str__(self) -> str:
        return f"{self.key}{'=' if self.value else ''}{self.value}:{self.effect}"


@attrs.frozen
class Pool:
    """Nodes of one size, which scale together."""

    name: str
    """The pool's name."""

    vm_size: str
    """The size of its machines."""

    disk_size: Annotated[Quantity, Flag(min="150Gi", max="600Gi")] = Quantity.parse("150Gi")
    """The size of each node's disk."""

    min_count: Annotated[int, Flag(min=0)] = 0
    """The fewest nodes."""

    max_count: Annotated[int, Flag(min=1)] = 1
    """The most nodes."""

    max_surge: IntOrPercent = IntOrPercent.parse("10%")
    """The extra nodes allowed during an upgrade."""

    zones: tuple[str, ...] = ()
    """The availability zones."""

    labels: dict[str, str] = attrs.Factory(dict)
    """Put on each node."""

    taints: tuple[Taint, ...] = ()
    """Keep other pods off the nodes."""

    def __attrs_post_init__(self) -> None:
        if self.min_count > self.max_count:
            raise ValueError(f"min_count ({self.min_count}) is above max_count ({self.max_count})")


@attrs.frozen
class Cluster:
    """Plan the upgrade of a cluster's node pools."""

    pod_cidr: IPv4Network = IPv4Network("10.100.0.0/14")
    """The pods' addresses."""

    kubernetes_version: str = "1.33"
    """The version to upgrade to."""

    tags: Annotated[dict[str, str], Flag(merge=True)] = attrs.Factory(lambda: {"scope": "ci"})
    """Put on every cloud resource."""

    kubeconfig: Secret | None = None
    """The administrator's credentials."""

    pools: tuple[Pool, ...] = ()
    """The node pools."""


flags = FlagSet(Cluster, "node-pools")


def main() -> None:
    cluster = flags.parse()
    credentials = "with" if cluster.kubeconfig else "without"
    print(
        f"upgrade to {cluster.kubernetes_version}, {credentials} credentials, tags {cluster.tags}"
    )
    for pool in cluster.pools:
        surge = pool.max_surge.scaled(pool.max_count, round_up=True)
        disks = pool.disk_size * surge
        print(f"{pool.name} may add {surge} to its {pool.max_count} nodes, with {disks} of disk")


if __name__ == "__main__":
    main()
