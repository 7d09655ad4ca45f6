"""The example operator and its chart, with real Helm and a real API server."""

import importlib.util
import json
import sys
from pathlib import Path

import yaml
from cluster import process
from support import EXAMPLES, flagkit, missing, mount, program, run, wait_for, write

PRUNER = EXAMPLES / "revision_pruner"
APPLICATIONS = "/apis/example.com/v1/namespaces/default/applications"
REVISIONS = "/apis/apps/v1/namespaces/default/controllerrevisions"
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


def test_the_operator_prunes_and_follows_its_config_map(cluster):
    if not importlib.util.find_spec("kopf"):
        missing("kopf")
    folder = Path("mounted").resolve()

    def chart(**config):
        text = render(configDir=str(folder), workers=3, config={"resyncPeriod": "200ms", **config})
        return {document["kind"]: document for document in yaml.safe_load_all(text)}

    def eventually(condition):
        wait_for(condition, seconds=60, pause=0.1)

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
        before = log().count("succeeded")
        eventually(lambda: log().count("succeeded") > before + 1)

    rendered = chart(revisionLimit=4)
    [container] = rendered["Deployment"]["spec"]["template"]["spec"]["containers"]
    assert container["command"] == ["python", "/app/pruner.py"]
    env = {entry["name"]: entry.get("value", "default") for entry in container["env"]}
    mount(container["volumeMounts"][0]["mountPath"], rendered["ConfigMap"]["data"])

    rbac = "/apis/rbac.authorization.k8s.io/v1/namespaces/default"
    definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
    cluster.call("POST", definitions, rendered["CustomResourceDefinition"])
    cluster.call("POST", f"{rbac}/roles", rendered["Role"])
    cluster.call("POST", f"{rbac}/rolebindings", rendered["RoleBinding"])
    assert cluster.call(
        "POST", "/apis/apps/v1/namespaces/default/deployments", rendered["Deployment"]
    )
    web = {"apiVersion": "example.com/v1", "kind": "Application", "metadata": {"name": "web"}}
    eventually(lambda: cluster.call("POST", APPLICATIONS, web | {"spec": {"data": {"n": "1"}}}))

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
