## Written by flagkit, checksum 7ae58cee7ec3b6e6
## The settings of vela-core, at their defaults. To change one, uncomment it, and the
## line that opens each section that it is in. A flag outranks a variable, which
## outranks a config file, which outranks the default.

## Revisions to keep.
## (int; at least 0)
# revision_limit: 50

## Unused application revisions to keep. The oldest go first.
## (int; at least 0)
# application_revision_limit: 10

## Unused revisions of component and trait definitions to keep.
## (int; at least 0)
# definition_revision_limit: 20

## When a workload is applied again.
## - `off`: always.
## - `on`: only if its spec has changed, or it was deleted.
## - `force`: only if its spec has changed.
## (off|on|force)
# apply_once_only: "off"

## A webhook that returns a customised component revision.
## (string)
# custom_revision_hook_url: ""

## Reconciles to run at once.
## (int; at least 1)
# concurrent_reconciles: 4

## How long to wait before looking again at a dependency that is not ready.
## (duration)
# depend_check_wait: "30s"

## Generate the workload definition that a component definition refers to.
## (bool)
# autogen_workload_definition: true

## The version of the OAM spec to serve.
## (v0.2|v0.3|all)
# oam_spec_ver: v0.3

## Adapt to the ASI platform.
## (bool)
# enable_asi_compatibility: false

## Skip applications that lack the controller-version annotation.
## (bool)
# ignore_app_without_controller_version: false

## Skip definitions that lack the controller-version annotation.
## (bool)
# ignore_definition_without_controller_version: false
