#!/bin/sh
# Writes the examples' references. With --check, fails instead if any is out of date.
set -eu
cd "$(dirname "$0")"
for name in vela_core broker embedded_cluster node_pools disruption_budget secret_sync image_mirrors; do
    flagkit docs "$name.py:flags" --output "reference/$name.md" "$@"
done
flagkit docs embedded_cluster.py:configs --output reference/embedded_cluster.crd.yaml "$@"
flagkit docs disruption_budget.py:budgets --output reference/disruption_budget.crd.yaml "$@"
for suffix in 1 schema.json toml yaml; do
    flagkit docs vela_core.py:flags --output "reference/vela_core.$suffix" "$@"
done
cd revision_pruner
flagkit docs settings.py:flags --output README.md "$@"
flagkit docs settings.py:flags --under config --output chart/values.schema.json "$@"
flagkit docs settings.py:applications --output chart/crds/application.yaml "$@"
