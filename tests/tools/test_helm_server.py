"""Faults in how manifests are written, each put to the API server, kubectl or Helm as well."""

import hashlib
import http.server
import json
import re
import threading
from pathlib import Path

import pytest
from support import app, program, run, write

FLAGS = app(workers=(int, 4))
TARGET = f"{__name__}:FLAGS"


def deployment(container="", pod="", spec=""):
    return f"""
apiVersion: apps/v1
kind: Deployment
metadata: {{name: app}}
spec:
  selector: {{matchLabels: {{a: b}}}}
  {spec}
  template:
    metadata: {{labels: {{a: b}}}}
    spec:
      {pod}
      containers:
      - name: app
        image: app
        {container}
"""


def volume(source):
    return deployment(pod=f"volumes: [{{name: v, {source}}}]")


def projected(*sources):
    return volume(f"projected: {{sources: [{', '.join(sources)}]}}")


def item(kind, path):
    return f"{{{kind}: {{name: outside, items: [{{key: k, path: {path}}}]}}}}"


def using(kind, fields):
    reference = "secretRef" if kind == "Secret" else "configMapRef"
    store = f"apiVersion: v1\nkind: {kind}\nmetadata: {{name: s}}\n{fields}\n"
    return deployment(f"envFrom: [{{{reference}: {{name: s}}}}]") + "---\n" + store


FROM = "envFrom: [{secretRef: {name: a}}]"
DOWNWARD = "{downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.name}}]}}"


@pytest.mark.parametrize(
    ("text", "clue"),
    [
        (deployment(FROM), None),
        (deployment("arg: [--workers=1]"), 'did you mean "args"?'),
        (deployment("env: [{name: A, vaule: b}]"), 'did you mean "value"?'),
        (deployment(FROM.lower()), 'm.yaml:15: "envfrom" is no field'),
        (deployment("volume_mounts: []"), 'did you mean "volumeMounts"?'),
        (deployment(pod="env: []"), "is a field of a container"),
        (deployment(pod="args: []"), "is a field of a container"),
        (deployment(pod="imagePullPolicy: Always"), "is a field of a container"),
        (deployment(spec="volumes: []"), "belongs elsewhere"),
        (deployment("volumes: []"), "belongs elsewhere"),
        (deployment("env: [{name: A, secretKeyRef: {name: a, key: b}}]"), "belongs elsewhere"),
        (deployment("envFrom: [{secretRef: {name: a, prefix: A}}]"), "belongs elsewhere"),
        (volume("configMap: {name: c}, items: []"), "belongs elsewhere"),
        (volume("configMap: {name: c, item: []}"), 'did you mean "items"?'),
        (volume("configMap: {name: c}, secret: {secretName: s}"), "both configMap and secret"),
        (volume("configMap: {name: c, items: [{key: 1, path: a}]}"), "needs quotes"),
        (volume("configMap: {name: c, optional: 'true'}"), "with no quotes"),
        (volume("configMap: {name: c, optional: yes}"), None),
        (volume("image: {reference: a}"), None),
        (deployment("env: [{name: A, valueFrom: {secretKeyRef: {name: a, key: a/b}}}]"), "253"),
        (projected(item("configMap", "a"), item("secret", "a")), 'the path "a"'),
        (projected(item("configMap", "a"), DOWNWARD), 'the path "a"'),
        (projected(item("configMap", "b"), DOWNWARD), None),
        (using("ConfigMap", "data: {conf/a.yaml: b}"), 'key "conf/a.yaml"'),
        (using("ConfigMap", "binaryData: {..a: Yg==}"), 'key "..a"'),
        (using("ConfigMap", "data: {.a-B_1: b}"), None),
        (using("ConfigMap", "data: {a: b}\nbinaryData: {a: Yg==}"), "both data and binaryData"),
        (using("ConfigMap", "stringData: {a: b}"), '"stringData" is no field'),
        (using("Secret", "stringdata: {a: b}"), 'did you mean "stringData"?'),
        (using("Secret", "data: {a: Yg==}\nstringData: {a: b}"), None),
        (using("Secret", "data: {a: 1234}"), "not text in base64"),
        (using("Secret", "data: {a: true}"), "not text in base64"),
        (using("Secret", "data: {a: pw!}"), "not text in base64"),
        (using("Secret", "data: {a: '1234'}"), None),
        (using("ConfigMap", f"data: {{a: {'b' * 2**20}}}"), None),
        (using("ConfigMap", f"data: {{a: {'b' * 2**20}, b: b}}"), "1 MiB"),
    ],
    ids=lambda value: "manifests" if value and "\n" in value else value,
)
def test_what_the_server_refuses_is_a_problem(cluster, cli, text, clue):
    file = write("m.yaml", text)
    result = cluster.kubectl("create", "--dry-run=server", "-f", file)
    assert (result.returncode == 0) == (clue is None), result.stderr
    status, output = cli("check", TARGET, file)
    assert (status, output.count("problem: ")) == ((1, 1) if clue else (0, 0)), output
    assert (clue or ": ok, ") in output


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (deployment(f"{FROM.replace('a}', 'lost}')}\n        {FROM}"), "envFrom"),
        (deployment("env: [{name: A, value: lost, value: b}]"), "value"),
        (using("ConfigMap", "data: {APP_WORKERS: lost, APP_WORKERS: '2'}"), "APP_WORKERS"),
        (using("Secret", "stringData: {a: lost}\nstringData: {b: c}"), "stringData"),
    ],
)
def test_a_repeated_key_never_reaches_the_server(cluster, cli, text, key):
    file = write("m.yaml", text)
    result = cluster.kubectl("create", "--dry-run=server", "--output=json", "-f", file)
    assert result.returncode == 0, result.stderr
    assert "lost" not in result.stdout and "bG9zdA" not in result.stdout
    status, output = cli("check", TARGET, file)
    assert (status, f'the key "{key}" is given twice' in output) == (1, True)


@pytest.mark.parametrize("kind", ["Pod", "PodTemplate"])
def test_a_list_as_the_server_gives_it(cluster, cli, kind):
    spec = {"spec": {"containers": [{"name": "app", "image": "app", "args": ["--workers=x"]}]}}
    namespace = f"list-of-{kind.lower()}"
    cluster.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
    inside = f"/api/v1/namespaces/{namespace}"
    cluster.call("POST", f"{inside}/serviceaccounts", {"metadata": {"name": "default"}})
    body = {"metadata": {"name": "a"}} | (spec if kind == "Pod" else {"template": spec})
    cluster.call("POST", f"{inside}/{kind.lower()}s", body)
    listed = cluster.call("GET", f"{inside}/{kind.lower()}s")
    assert "kind" not in listed["items"][0]
    status, output = cli("check", TARGET, write("m.json", json.dumps(listed)))
    assert (status, output.splitlines()[-1]) == (1, f"{kind}/a, container app: 1 problem")


@pytest.fixture
def registry():
    """Yields the address of a chart in a registry on loopback."""
    about = {"apiVersion": "v2", "name": "chart", "version": "1.0.0"}
    write("chart/Chart.yaml", json.dumps(about))
    write("chart/templates/d.yaml", deployment("arg: []"))
    run(program("helm"), "package", "chart", check=True)
    blobs = {}

    def blob(media_type, content):
        digest = "sha256:" + hashlib.sha256(content).hexdigest()
        blobs[digest] = media_type, content, digest
        return {"mediaType": media_type, "digest": digest, "size": len(content)}

    archive = Path("chart-1.0.0.tgz").read_bytes()
    manifest = {
        "schemaVersion": 2,
        "config": blob("application/vnd.cncf.helm.config.v1+json", json.dumps(about).encode()),
        "layers": [blob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive)],
    }
    tagged = blob("application/vnd.oci.image.manifest.v1+json", json.dumps(manifest).encode())
    blobs["1.0.0"] = blobs[tagged["digest"]]

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            media_type, content, digest = blobs[self.path.rpartition("/")[2]]
            self.send_response(200)
            self.send_header("Content-Type", media_type)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Docker-Content-Digest", digest)
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"oci://127.0.0.1:{server.server_port}/chart"
        server.shutdown()


def test_what_helm_says_of_a_pull_is_skipped(cli, registry):
    command = program("helm"), "template", registry, "--version=1.0.0", "--plain-http"
    result = run(*command, env={"HOME": str(Path.cwd())}, check=True)
    # Which stream gets the report depends on Helm's version.
    text = result.stderr + result.stdout
    assert re.match("Pulled: .*\nDigest: .*\n---", text)
    line = text.split("arg:")[0].count("\n") + 1
    status, output = cli("check", TARGET, write("m.yaml", text))
    assert (status, f'm.yaml:{line}: "arg"' in output) == (1, True)
    assert cli("check", TARGET, write("m.yaml", text.replace("Digest", "Other")))[0] == 2
