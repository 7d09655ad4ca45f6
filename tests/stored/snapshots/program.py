"""The program of the snapshots in this folder. Later releases must read them, so change neither."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

import attrs

from flagkit import FeatureGates, Flag, FlagSet, Gate, Quantity, Secret, Selector


class Gates(FeatureGates):
    Fast = Gate("alpha")


@attrs.frozen
class Aws:
    kind: Literal["aws"] = "aws"
    zones: frozenset[str] = frozenset()


@attrs.frozen
class Local:
    kind: Literal["local"] = "local"
    size: Annotated[Quantity, Flag(max="1Ti")] = Quantity.parse("1Gi")


@attrs.frozen
class Tls:
    cert: Annotated[Path, Flag(exists=True)]
    password: Secret | None = None


@attrs.frozen
class Serve:
    port: Annotated[int, Flag(short="p", min=1)] = 8080


@attrs.frozen
class Webhook:
    tls: Annotated[Tls | None, Flag(exclusive="how")] = None
    plain: Annotated[bool, Flag(exclusive="how")] = False


@attrs.frozen
class Args:
    workers: int | Literal["auto"] = "auto"
    wait: Annotated[timedelta, Flag(unit="s", env=("WAIT", "DELAY"))] = timedelta(seconds=5)
    stores: Annotated[dict[str, Aws | Local], Flag(merge=True)] = attrs.Factory(
        lambda: {"a": Aws()}
    )
    window: tuple[int, float] = (1, 2.5)
    extra: dict[str, Any] = attrs.Factory(dict)
    selector: Selector | None = None
    gates: Gates = Gates()
    command: Annotated[Serve | Webhook, Flag(command=True)] = Serve()


flags = FlagSet(
    Args,
    "app",
    optional_files=["/etc/app"],
    renamed={"threads": "workers", "hook": "webhook"},
    removed={"legacy": "it is gone"},
)
