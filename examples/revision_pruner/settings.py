"""The operator's settings. `flagkit docs` and `flagkit check` import this, and so not kopf."""

import enum
from datetime import timedelta
from typing import Annotated

import attrs

from flagkit import Flag, FlagSet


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
    """off: always apply a workload again. on: only if its spec changed or it was deleted.
    force: only if its spec changed."""

    concurrent_reconciles: Annotated[int, Flag(min=1)] = 4
    """Applications to reconcile at once. A change needs a restart."""

    resync_period: Annotated[timedelta, Flag(min="100ms")] = timedelta(minutes=1)
    """How often each application is reconciled. A change needs a restart."""

    request_timeout: Annotated[timedelta, Flag(min="1s")] = timedelta(seconds=30)
    """How long to wait for the API server while reconciling."""


flags = FlagSet(Settings, "revision-pruner", env_prefix="PRUNER", key_style="camel")
