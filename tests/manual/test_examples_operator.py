"""The example operator and its chart, with real Helm and a real API server."""

import importlib.util
import json
import re
import sys
from pathlib import Path

import pytest
import yaml
from cluster import process
from support import (
    EXAMPLES,
    ROOT,
    files_on,
    flagkit,
    missing,
    mount,
    program,
    python,
    run,
    wait_for,
    write,
)

PRUNER = EXAMPLES / "revision_pruner"
APPLICATIONS = "/apis/example.com/v1/namespaces/default/applications"
REVISIONS = "/apis/apps/v1/namespaces/default/controllerrevisions"
REVISIONS += "?labelSelector=example.com/application=web"
WORKLOAD = "/api/v1/namespaces/default/configmaps/web-workload"


def helm(*arguments, values):
    file = write("values.yaml", values)
    return run(program("helm"), *arguments, PRUNER / "chart", "--values", file)


def render(**values):
    return helm("template", "pruner", "--include-crds", values=json.dumps(values)).stdout


def test_the_chart_passes_flagkit_check():
    def check(**values):
        return flagkit("check", f"{PRUNER}/settings.py:flags", "-", input=render(**values))

    assert check().returncode == 0
    result = check(workers=0, requestTimeout=30)
    assert (result.returncode, result.stdout.count(": problem: ")) == (1, 2)


def test_the_chart_carries_the_schema():
    assert helm("lint", values="config: {applyOnceOnly: off}").returncode == 0
    assert helm("lint", values="config: {revisionLimit: 0}").returncode == 1


@pytest.fixture(scope="module")
def installed(cluster):
    """The cluster, with the chart's CRD and role."""
    for package in ("kopf", "kubernetes"):
        if not importlib.util.find_spec(package):
            missing(package)
    text = run(program("helm"), "template", "pruner", "--include-crds", PRUNER / "chart").stdout
    result = cluster.kubectl("apply", "-f", "-", input=text)
    assert result.returncode == 0, result.stderr
    eventually(lambda: cluster.call("GET", APPLICATIONS))
    return cluster


def eventually(condition):
    wait_for(condition, seconds=60, pause=0.1)


def create(cluster, name, **data):
    head = {"apiVersion": "example.com/v1", "kind": "Application", "metadata": {"name": name}}
    cluster.call("POST", APPLICATIONS, head | {"spec": {"data": data}})


def test_help_imports_neither_kopf_nor_the_client():
    result = python("-X", "importtime", PRUNER / "pruner.py", "--help", check=True)
    assert "flagkit.flagset" in result.stderr
    assert not re.search(r"\b(kopf|kubernetes)\b", result.stderr)


def test_two_workers_serve_twelve_applications_and_report_a_bad_spec(installed):
    cluster, names = installed, [f"app{number}" for number in range(12)]
    for name in names:
        create(cluster, name, n="1")
    create(cluster, "bad", **{"a/b": "1"})
    create(cluster, "x" * 64)

    def status(name):
        return cluster.call("GET", f"{APPLICATIONS}/{name}").get("status", {})

    def row(name, *options):
        return cluster.kubectl("get", "application", name, "--no-headers", *options).stdout.split()

    # No resync comes in time to do the work, so the events must.
    flags = "--namespace=default", "--concurrent-reconciles=2", "--resync-period=1h"
    env = {"KUBECONFIG": cluster.kubeconfig()}
    with process("operator.log", sys.executable, PRUNER / "pruner.py", *flags, env=env):
        eventually(lambda: all(status(name).get("revision") == 1 for name in names))
        eventually(lambda: status("bad") and status("x" * 64))
        assert "63" in status("x" * 64)["conditions"][0]["message"]
        assert row("app0")[:4] == ["app0", "True", "Applied", "1"]
        assert row("bad")[:3] == ["bad", "False", "InvalidSpec"]
        assert "spec.data: 'a/b' cannot be the key of a ConfigMap" in " ".join(row("bad", "-owide"))
        cluster.call("PATCH", f"{APPLICATIONS}/bad", {"spec": {"data": {"a/b": None}}})
        eventually(lambda: status("bad").get("revision") == 1)
        [ready] = status("bad")["conditions"]
        assert (ready["status"], ready["message"], ready["observedGeneration"]) == ("True", "", 2)
    # Each patch brings an event and so a second reconcile, which has nothing new to send.
    assert Path("operator.log").read_text().count("reported Applied for app0\n") == 1
    assert "Traceback" not in Path("operator.log").read_text()

    # The operator is gone, and no finalizer holds an application back.
    cluster.call("DELETE", APPLICATIONS)
    assert cluster.call("GET", APPLICATIONS)["items"] == []


def test_the_operator_prunes_and_follows_its_config_map(installed):
    cluster, folder = installed, Path("mounted").resolve()

    def chart(**config):
        text = render(configDir=str(folder), workers=3, config={"resyncPeriod": "200ms", **config})
        return {document["kind"]: document for document in yaml.safe_load_all(text)}

    def revisions():
        return sorted(item["revision"] for item in cluster.call("GET", REVISIONS)["items"])

    def release(number):
        cluster.call("PATCH", f"{APPLICATIONS}/web", {"spec": {"data": {"n": str(number)}}})
        eventually(lambda: number in revisions())

    def log():
        return Path("operator.log").read_text()

    def reconfigure(**config):
        before = log().count("reloaded")
        mount(folder, chart(**config)["ConfigMap"]["data"])
        eventually(lambda: log().count("reloaded") > before)

    def reconciled():
        before = log().count("resynced")
        eventually(lambda: log().count("resynced") > before + 1)

    rendered = chart(revisionLimit=4)
    [container] = rendered["Deployment"]["spec"]["template"]["spec"]["containers"]
    assert container["command"] == ["python", "/app/pruner.py"]
    env = {entry["name"]: entry.get("value", "default") for entry in container["env"]}
    mount(container["volumeMounts"][0]["mountPath"], rendered["ConfigMap"]["data"])

    create(cluster, "web", n="1")
    command = sys.executable, PRUNER / "pruner.py", *container["args"]
    env["KUBECONFIG"] = cluster.kubeconfig()
    with process("operator.log", *command, env=env) as operator:
        for number in range(1, 7):
            release(number)
        eventually(lambda: revisions() == [3, 4, 5, 6])
        assert "3 workers, every 0.2s" in log()

        reconfigure(revisionLimit=2)
        eventually(lambda: revisions() == [5, 6])

        mount(folder, {"config.yaml": "revisionLimit: [oops"})
        eventually(lambda: "keeping the last good settings" in log())
        release(7)
        eventually(lambda: revisions() == [6, 7])

        # What each mode does about a workload that somebody edits, and then deletes.
        for mode, edited, deleted in ("off", "7", "7"), ("on", "x", "7"), ("force", "x", None):
            reconfigure(revisionLimit=3, applyOnceOnly=mode)
            reconciled()
            for method, body, left in (
                ("PATCH", {"data": {"n": "x"}}, edited),
                ("DELETE", None, deleted),
            ):
                cluster.call(method, WORKLOAD, body)
                reconciled()
                workload = cluster.call("GET", WORKLOAD)
                assert (workload and workload["data"]["n"]) == left
        assert operator.poll() is None
        assert log().count("keeping the last good settings") == 1
    cluster.call("DELETE", APPLICATIONS)


def test_the_handler_of_the_manual(installed):
    page = (ROOT / "docs/resources.md").read_text()
    for name, text in files_on(page).items():
        write(name, text.replace("every: 1m", "every: 1h").replace("example.com", "manual.test"))
    path = installed.define(flagkit("docs", "backups.py:backups", "--format=crd").stdout)
    assert installed.kubectl("apply", "-f", "nightly.yaml").returncode == 0
    command = sys.executable, "-m", "kopf", "run", "--standalone", "-n", "default", "handlers.py"
    with process("kopf.log", *command, env={"KUBECONFIG": installed.kubeconfig(as_admin=True)}):
        done = {"problems": [], "failures": 0}
        eventually(lambda: installed.call("GET", f"{path}/nightly").get("status") == done)
    assert "backing up app=db every 1:00:00" in Path("kopf.log").read_text()
