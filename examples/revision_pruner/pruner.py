"""A kopf operator that takes its settings from flagkit, and follows its mounted ConfigMap."""

import json
import logging
import os
import ssl
import urllib.error
import urllib.request
from typing import Any

import kopf
from settings import ApplyMode, Settings, flags

from flagkit import Change, Loaded

LABEL = "example.com/application"

log = logging.getLogger("pruner")


@kopf.on.login()
def login(**_: Any) -> kopf.ConnectionInfo:
    """With $KUBECONFIG or the pod's service account; never with whatever is in ~/.kube."""
    method = kopf.login_with_service_account
    if os.environ.get("KUBECONFIG"):
        method = kopf.login_with_kubeconfig
    connection = method(settings=kopf.OperatorSettings())
    if connection is None:
        raise SystemExit("revision-pruner: run it in a pod, or set KUBECONFIG")
    return connection


def call(settings: Settings, method: str, path: str, body: object = None) -> Any:
    """One request to the API server, with a bearer token. None if there is no such object."""
    connection = login()  # afresh, since the kubelet rotates the token
    request = urllib.request.Request(
        connection.server + path,
        method=method,
        data=None if body is None else json.dumps(body).encode(),
        headers={"Authorization": f"Bearer {connection.token}", "Content-Type": "application/json"},
    )
    trust = ssl.create_default_context(cafile=connection.ca_path)
    timeout = settings.request_timeout.total_seconds()
    try:
        with urllib.request.urlopen(request, timeout=timeout, context=trust) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        if error.code != 404:
            raise
        return None


def reconcile(name: str, spec: kopf.Spec, memo: kopf.Memo, **_: Any) -> None:
    settings: Settings = memo.watcher.current.config  # once, so that its values belong together
    revisions = f"/apis/apps/v1/namespaces/{settings.namespace}/controllerrevisions"
    workloads = f"/api/v1/namespaces/{settings.namespace}/configmaps"
    found = call(settings, "GET", f"{revisions}?labelSelector={LABEL}={name}")["items"]
    history = sorted(found, key=lambda revision: revision["revision"])
    changed = not history or history[-1]["data"] != dict(spec)

    workload = owned(f"{name}-workload", name, data=spec.get("data", {}))
    exists = call(settings, "GET", f"{workloads}/{name}-workload") is not None
    mode = settings.apply_once_only
    if exists and (changed or mode is ApplyMode.OFF):
        call(settings, "PUT", f"{workloads}/{name}-workload", workload)
    elif not exists and (changed or mode is not ApplyMode.FORCE):
        call(settings, "POST", workloads, workload)

    if changed:
        number = history[-1]["revision"] + 1 if history else 1
        revision = owned(f"{name}-v{number}", name, revision=number, data=dict(spec))
        history.append(call(settings, "POST", revisions, revision))
    for old in history[: -settings.revision_limit]:
        call(settings, "DELETE", f"{revisions}/{old['metadata']['name']}")
        log.info("pruned %s", old["metadata"]["name"])


def owned(name: str, application: str, **fields: object) -> dict[str, Any]:
    body = {"metadata": {"name": name, "labels": {LABEL: application}}, **fields}
    kopf.append_owner_reference(body)
    return body


def announce(change: Change[Loaded[Settings]]) -> None:
    log.info("reloaded: %s", ", ".join(change.changed))


def main() -> None:
    loaded = flags.parse_detailed()
    settings = loaded.config
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(name)s: %(message)s")

    tuning = kopf.OperatorSettings()
    tuning.queueing.worker_limit = settings.concurrent_reconciles
    tuning.execution.max_workers = settings.concurrent_reconciles
    tuning.scanning.disabled = True  # these two would need more rights than the chart grants
    tuning.posting.enabled = False
    seconds = settings.resync_period.total_seconds()
    kopf.timer("example.com", "v1", "applications", interval=seconds, backoff=seconds)(reconcile)

    log.info("%d workers, every %gs", settings.concurrent_reconciles, seconds)
    with loaded.watch(announce, interval=1) as watcher:
        kopf.run(
            settings=tuning,
            standalone=True,
            namespaces=[settings.namespace],
            memo=kopf.Memo(watcher=watcher),
        )


if __name__ == "__main__":
    main()
