"""Reconciles each Application when it changes, and again at every resync."""

import json
import logging
import os
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import kopf
import kubernetes
from settings import ApplicationSpec, ApplicationStatus, ApplyMode, Settings, applications

from flagkit import Change, ConfigError, Loaded

GROUP, VERSION, PLURAL = "example.com", "v1", "applications"
LABEL = "example.com/application"
LONGEST_MESSAGE = 32768  # A condition holds no more.

log = logging.getLogger("pruner")


class Reconciler:
    """One pass over one application. It keeps one set of settings from start to end."""

    def __init__(self, client: kubernetes.client.ApiClient, settings: Settings) -> None:
        self.settings = settings
        self.custom = kubernetes.client.CustomObjectsApi(client)
        self.core = kubernetes.client.CoreV1Api(client)
        self.apps = kubernetes.client.AppsV1Api(client)

    def call(self, method: Callable[..., Any], **arguments: Any) -> Any:
        """Make one request. Return None if there is no such object."""
        timeout = self.settings.request_timeout.total_seconds()
        try:
            return method(namespace=self.settings.namespace, _request_timeout=timeout, **arguments)
        except kubernetes.client.ApiException as error:
            if error.status != 404:
                raise
            return None

    def call_custom(self, method: Callable[..., Any], **arguments: Any) -> Any:
        return self.call(method, group=GROUP, version=VERSION, plural=PLURAL, **arguments)

    def names(self) -> list[str]:
        found = self.call_custom(self.custom.list_namespaced_custom_object)
        return [item["metadata"]["name"] for item in found["items"]]

    def reconcile(self, name: str) -> None:
        # Read it afresh, since an event that waited for a worker may be out of date.
        body = self.call_custom(self.custom.get_namespaced_custom_object, name=name)
        if body is None or "deletionTimestamp" in body["metadata"]:
            return
        revision, reason, message = None, "Applied", ""
        try:
            revision = self.apply(body, applications.read(body["spec"]))
        except ConfigError as error:
            reason, message = "InvalidSpec", "; ".join(map(str, error.problems))
        except kubernetes.client.ApiException as error:
            if error.status not in (400, 413, 422):
                raise
            # The server refused what was made of this application, so to try again is of no use.
            reason, message = "Refused", json.loads(error.body)["message"]

        old = applications.read_status(body.get("status"))
        conditions = old.conditions.set(
            "Ready",
            revision is not None,
            reason=reason,
            message=message[:LONGEST_MESSAGE],
            observed_generation=body["metadata"]["generation"],
        )
        status = ApplicationStatus(revision, conditions)
        if patch := applications.status_patch(status, body.get("status")):
            # A patch replaces the whole list. With the version, the server refuses it if someone
            # has set another condition meanwhile. That change brings an event, and a new pass.
            version = {"resourceVersion": body["metadata"]["resourceVersion"]}
            method = self.custom.patch_namespaced_custom_object_status
            try:
                self.call_custom(method, name=name, body={"metadata": version, "status": patch})
            except kubernetes.client.ApiException as error:
                if error.status != 409:
                    raise
            else:
                log.info("reported %s for %s", reason, name)

    def apply(self, body: dict[str, Any], spec: ApplicationSpec) -> int:
        """Write the workload, record the spec, and prune. Return the current revision."""
        name, recorded = body["metadata"]["name"], applications.write(spec)
        method = self.apps.list_namespaced_controller_revision
        found = self.call(method, label_selector=f"{LABEL}={name}").items
        history = sorted(found, key=lambda revision: revision.revision)
        changed = not history or history[-1].data != recorded

        workload, mode = f"{name}-workload", self.settings.apply_once_only
        wanted = owned(body, workload, data=spec.data)
        exists = self.call(self.core.read_namespaced_config_map, name=workload) is not None
        if exists and (changed or mode is ApplyMode.OFF):
            self.call(self.core.replace_namespaced_config_map, name=workload, body=wanted)
        elif not exists and (changed or mode is not ApplyMode.FORCE):
            self.call(self.core.create_namespaced_config_map, body=wanted)

        if changed:
            number = history[-1].revision + 1 if history else 1
            revision = owned(body, f"{name}-v{number}", revision=number, data=recorded)
            history.append(
                self.call(self.apps.create_namespaced_controller_revision, body=revision)
            )
        for old in history[: -(spec.revision_limit or self.settings.revision_limit)]:
            self.call(self.apps.delete_namespaced_controller_revision, name=old.metadata.name)
            log.info("pruned %s", old.metadata.name)
        return history[-1].revision


def owned(owner: dict[str, Any], name: str, **fields: object) -> dict[str, Any]:
    """Kubernetes deletes these with their application, so the operator needs no finalizer."""
    body = {"metadata": {"name": name, "labels": {LABEL: owner["metadata"]["name"]}}, **fields}
    kopf.append_owner_reference(body, kopf.Body(owner), block_owner_deletion=False)
    return body


def connect() -> kubernetes.client.ApiClient:
    """Use $KUBECONFIG or the pod's service account, and never whatever is in ~/.kube."""
    if os.environ.get("KUBECONFIG"):
        kubernetes.config.load_kube_config()
    elif os.environ.get("KUBERNETES_SERVICE_HOST"):
        kubernetes.config.load_incluster_config()
    else:
        raise SystemExit("revision-pruner: run it in a pod, or set KUBECONFIG")
    return kubernetes.client.ApiClient()


def announce(change: Change[Loaded[Settings]]) -> None:
    log.info("reloaded: %s", ", ".join(change.changed))


def run(loaded: Loaded[Settings]) -> None:
    settings, client = loaded.config, connect()
    seconds, stopped = settings.resync_period.total_seconds(), threading.Event()
    # The pool limits the work. kopf's `queueing.worker_limit` would count idle objects too.
    workers = ThreadPoolExecutor(settings.concurrent_reconciles)
    locks: weakref.WeakValueDictionary[str, threading.Semaphore] = weakref.WeakValueDictionary()
    guard = threading.Lock()

    def reconcile(name: str) -> None:
        with guard:
            lock = locks.setdefault(name, threading.Semaphore())
        try:
            with lock:
                Reconciler(client, watcher.current.config).reconcile(name)
        except Exception:
            log.exception("could not reconcile %s; the next resync tries again", name)

    # A kopf timer would put a finalizer on each application, and a plain event handler does not.
    @kopf.on.event(GROUP, VERSION, PLURAL)
    def on_event(name: str, **_: Any) -> None:
        workers.submit(reconcile, name).result()

    def resync() -> None:
        while not stopped.wait(seconds):
            try:
                names = Reconciler(client, watcher.current.config).names()
                log.info("resynced %d", len(list(workers.map(reconcile, names))))
            except Exception:
                log.exception("could not resync")

    tuning = kopf.OperatorSettings()
    tuning.scanning.disabled = True  # These two would need more rights than the chart grants.
    tuning.posting.enabled = False
    log.info("%d workers, every %gs", settings.concurrent_reconciles, seconds)
    with loaded.watch(announce, interval=1) as watcher:
        threading.Thread(target=resync, daemon=True).start()
        try:
            kopf.run(settings=tuning, standalone=True, namespaces=[settings.namespace])
        finally:
            stopped.set()
