"""Sections from the environment, and a migration, modelled on Kyma Environment Broker."""

import enum
from datetime import timedelta

import attrs

from flagkit import FlagSet


class Provider(enum.Enum):
    AWS = "AWS"
    AZURE = "Azure"
    GCP = "GCP"


@attrs.frozen
class KimConfig:
    """What the infrastructure manager is asked to build."""

    default_gardener_shoot_purpose: str = "development"
    """The purpose of a cluster whose order names none."""

    default_trial_provider: Provider = Provider.AWS
    """The cloud for trial clusters."""

    kubernetes_version: str = "1.30"
    """The Kubernetes version of new clusters."""

    multi_zone_cluster: bool = False
    """Spread a cluster's nodes over several zones."""

    machine_image: str | None = None
    """The nodes' operating system, if not the provider's default."""

    machine_image_version: str | None = None
    """The version of that image."""

    control_plane_failure_tolerance: str | None = None
    """What a control plane must survive the loss of: a node or a zone."""


@attrs.frozen
class Timeouts:
    """When to give up."""

    provisioning: timedelta = timedelta(hours=6)
    """On a new cluster."""

    deprovisioning: timedelta = timedelta(hours=5)
    """On removing a cluster."""

    gardener_cluster_step: timedelta = timedelta(minutes=3)
    """On the GardenerCluster resource."""

    runtime_resource_step: timedelta = timedelta(minutes=60)
    """On the Runtime resource."""

    cluster_update_step: timedelta = timedelta(hours=2)
    """On an update."""

    check_runtime_resource_deletion_step: timedelta = timedelta(hours=2)
    """On the deletion of the Runtime resource."""

    kyma_resource_deletion: timedelta = timedelta(seconds=30)
    """On the deletion of the Kyma resource."""


@attrs.frozen
class Broker:
    kim_config: KimConfig = KimConfig()
    timeouts: Timeouts = Timeouts()


@attrs.frozen
class Config:
    """Provision clusters on order."""

    broker: Broker = Broker()


flags = FlagSet(
    Config,
    "broker",
    env_prefix="APP",
    renamed={
        "provisioner": "broker.kim_config",
        "provisioner.provisioning_timeout": "broker.timeouts.provisioning",
        "provisioner.deprovisioning_timeout": "broker.timeouts.deprovisioning",
        "provisioner.runtime_resource_step_timeout": "broker.timeouts.runtime_resource_step",
        "provisioner.cluster_update_step_timeout": "broker.timeouts.cluster_update_step",
    },
    removed={
        "provisioner.url": "there is no provisioner to call",
        "provisioner.trial_nodes_number": "the plan decides the size of a trial",
        "provisioner.auto_update_kubernetes_version": "the infrastructure manager decides",
        "provisioner.auto_update_machine_image_version": "the infrastructure manager decides",
        "provisioner.enable_shoot_and_seed_same_region": "each order now says so itself",
    },
)

# This is what the release would be without its migration. `flagkit diff` shows what that breaks.
unmigrated = FlagSet(Config, "broker", env_prefix="APP")


def create_runtime(broker: Broker) -> str:
    kim = broker.kim_config
    zones = "several zones" if kim.multi_zone_cluster else "one zone"
    return (
        f"create Kubernetes {kim.kubernetes_version} on {kim.default_trial_provider.value}, "
        f"in {zones}, with {kim.machine_image or 'the default image'}"
    )


def await_runtime(broker: Broker) -> str:
    timeouts = broker.timeouts
    return f"wait {timeouts.runtime_resource_step} for it, of {timeouts.provisioning} in all"


if __name__ == "__main__":
    config = flags.parse()
    for step in (create_runtime, await_runtime):  # one object goes to every step
        print(step(config.broker))
