"""The operator's settings and its resource. The `flagkit` command imports this, and not kopf."""

import enum
import re
from datetime import timedelta
from typing import Annotated

import attrs

from flagkit import Column, Conditions, Flag, FlagSet, Resource


class ApplyMode(enum.Enum):
    OFF = "off"
    ON = "on"
    FORCE = "force"


@attrs.frozen
class Settings:
    """Apply each Application's workload, record its revisions, and prune the old ones."""

    namespace: Annotated[str, Flag(env="POD_NAMESPACE", key=False)]
    """The namespace to serve."""

    revision_limit: Annotated[int, Flag(min=1)] = 50
    """Revisions to keep for each application."""

    apply_once_only: ApplyMode = ApplyMode.OFF
    """When a workload is applied again.

    - `off`: always.
    - `on`: only if its spec has changed, or it was deleted.
    - `force`: only if its spec has changed.
    """

    concurrent_reconciles: Annotated[int, Flag(min=1)] = 4
    """Applications to reconcile at once. A change needs a restart."""

    resync_period: Annotated[timedelta, Flag(min="100ms")] = timedelta(minutes=1)
    """How often each application is reconciled. A change needs a restart."""

    request_timeout: Annotated[timedelta, Flag(min="1s")] = timedelta(seconds=30)
    """How long to wait for the API server while reconciling."""


flags = FlagSet(Settings, "revision-pruner", env_prefix="PRUNER", key_style="camel")


@attrs.frozen
class ApplicationSpec:
    """An application, whose workload is a ConfigMap."""

    data: dict[str, str] = attrs.field(factory=dict)
    """The content of the workload."""

    revision_limit: Annotated[int | None, Flag(min=1)] = None
    """Revisions to keep, in place of the operator's own limit."""

    @data.validator
    def _has_valid_keys(self, attribute: object, data: dict[str, str]) -> None:
        for key in data:
            if not re.fullmatch(r"(?!\.$|\.\.)[-.\w]{1,253}", key, re.ASCII):
                raise ValueError(f"{key!r} cannot be the key of a ConfigMap")


@attrs.frozen
class ApplicationStatus:
    """What the operator last made of the spec."""

    revision: int | None = None
    """The revision that was applied, unless the spec has problems."""

    conditions: Conditions = Conditions()
    """`Ready` says whether the spec was applied. If not, the workload stays as it was."""


READY = '.status.conditions[?(@.type=="Ready")]'

applications = Resource(
    ApplicationSpec,
    "example.com/v1",
    "Application",
    status=ApplicationStatus,
    columns=[
        Column("Ready", f"{READY}.status"),
        Column("Reason", f"{READY}.reason"),
        Column("Revision", ".status.revision"),
        Column("Message", f"{READY}.message", wide=True),
        Column("Age", ".metadata.creationTimestamp"),
    ],
)
