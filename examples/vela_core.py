"""A controller's flags, modelled on KubeVela's. It needs no cluster: try --help."""

import enum
from datetime import timedelta
from typing import Annotated, Literal

import attrs

from flagkit import Flag, FlagSet


class ApplyMode(enum.Enum):
    OFF = "off"
    ON = "on"
    FORCE = "force"


class PackageDiscovery:
    """A client that the reconcilers share. It travels with the settings, but is not one."""


@attrs.frozen
class Args:
    """Reconcile applications."""

    revision_limit: Annotated[int, Flag(min=0)] = 50
    """Revisions to keep."""

    app_revision_limit: Annotated[int, Flag(name="application_revision_limit", min=0)] = 10
    """Unused application revisions to keep. The oldest go first."""

    def_revision_limit: Annotated[int, Flag(name="definition_revision_limit", min=0)] = 20
    """Unused revisions of component and trait definitions to keep."""

    apply_mode: Annotated[ApplyMode, Flag(name="apply_once_only")] = ApplyMode.OFF
    """When a workload is applied again.

    - `off`: always.
    - `on`: only if its spec has changed, or it was deleted.
    - `force`: only if its spec has changed.
    """

    custom_revision_hook_url: str = ""
    """A webhook that returns a customised component revision."""

    concurrent_reconciles: Annotated[int, Flag(min=1)] = 4
    """Reconciles to run at once."""

    depend_check_wait: timedelta = timedelta(seconds=30)
    """How long to wait before looking again at a dependency that is not ready."""

    autogen_workload_definition: bool = True
    """Generate the workload definition that a component definition refers to."""

    oam_spec_ver: Literal["v0.2", "v0.3", "all"] = "v0.3"
    """The version of the OAM spec to serve."""

    enable_asi_compatibility: bool = False
    """Adapt to the ASI platform."""

    ignore_app_without_controller_version: bool = False
    """Skip applications that lack the controller-version annotation."""

    ignore_definition_without_controller_version: bool = False
    """Skip definitions that lack the controller-version annotation."""

    discovery: Annotated[PackageDiscovery, Flag(skip=True)] = attrs.field(
        factory=PackageDiscovery, eq=False
    )


flags = FlagSet(Args, "vela-core", env_prefix="VELA", version="0.1.0")


def should_apply(mode: ApplyMode, *, changed: bool, exists: bool) -> bool:
    return mode is ApplyMode.OFF or changed or (mode is ApplyMode.ON and not exists)


def main() -> None:
    args = flags.parse()
    wait = args.depend_check_wait.total_seconds()
    print(f"serving OAM {args.oam_spec_ver} with {args.concurrent_reconciles} workers")
    print(f"dependencies are checked every {wait:g}s")

    unused = [f"web-v{number}" for number in range(1, 13)]
    surplus = unused[: max(len(unused) - args.app_revision_limit, 0)]
    print(f"of {len(unused)} unused revisions, pruning: {', '.join(surplus) or 'none'}")

    workloads = {"unchanged": (False, True), "changed": (True, True), "deleted": (False, False)}
    for state, (changed, exists) in workloads.items():
        applies = should_apply(args.apply_mode, changed=changed, exists=exists)
        print(f"{state} workload: {'apply' if applies else 'leave'}")


if __name__ == "__main__":
    main()
