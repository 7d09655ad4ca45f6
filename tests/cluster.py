"""A real etcd and kube-apiserver, on loopback."""

import base64
import contextlib
import http.client
import json
import secrets
import socket
import ssl
import subprocess
import time
from pathlib import Path

import yaml
from support import clean_env, program, run, wait_for, write

LOOPBACK = "127.0.0.1"
USER = "system:serviceaccount:default:pruner"  # It has only the rights that a test grants.


@contextlib.contextmanager
def process(log, *command, env=None, cwd=None):
    with open(log, "w") as output:
        child = subprocess.Popen(
            command, env=clean_env(**env or {}), cwd=cwd, stdout=output, stderr=output
        )
    try:
        yield child
    finally:
        child.kill()
        child.wait()
        print(f"--- the end of {log}\n{Path(log).read_text()[-3000:]}")


def free_ports(count):
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


class Cluster:
    def __init__(self, folder, port):
        self.folder, self.port, self.connection = folder, port, None
        self.last_used = time.monotonic()
        self.server = f"https://{LOOPBACK}:{port}"
        self.authority = folder / "certs/apiserver.crt"
        self.admin_token, self.user_token = secrets.token_hex(), secrets.token_hex()
        tokens = f"{self.admin_token},admin,admin,system:masters\n{self.user_token},{USER},user\n"
        write(folder / "tokens.csv", tokens)

    def request(self, method, path, body=None):
        """Return the status and the answer, as the administrator gets them."""
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.admin_token}", "Content-Type": kind}
        if time.monotonic() - self.last_used > 10:  # The server closes a connection that is idle.
            self.close()
        self.last_used = time.monotonic()
        if self.connection is None:
            trust = ssl.create_default_context(cafile=self.authority)
            self.connection = http.client.HTTPSConnection(
                LOOPBACK, self.port, timeout=30, context=trust
            )
        try:
            self.connection.request(method, path, body and json.dumps(body).encode(), headers)
            response = self.connection.getresponse()
        except OSError:
            self.close()
            raise
        is_json = "json" in response.getheader("Content-Type", "")
        return response.status, json.load(response) if is_json else response.read()

    def close(self):
        if self.connection:
            self.connection.close()
        self.connection = None

    def define(self, text):
        """Create a CRD, and return the path of its resources."""
        definition = yaml.safe_load(text)
        self.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
        spec = definition["spec"]
        version, plural = spec["versions"][0]["name"], spec["names"]["plural"]
        path = f"/apis/{spec['group']}/{version}/namespaces/default/{plural}"
        wait_for(lambda: self.call("GET", path), pause=0.01)
        return path

    def call(self, method, path, body=None):
        """Return the answer, or None for 404. Any other refusal fails the test."""
        status, answer = self.request(method, path, body)
        assert status < 300 or status == 404, answer
        return answer if status < 300 else None

    def is_ready(self):
        with contextlib.suppress(OSError):
            paths = "/readyz", "/api/v1/namespaces/default"
            return all(self.request("GET", path)[0] == 200 for path in paths)

    def kubeconfig(self, as_admin=False):
        """The authority is inside the file, as in the kubeconfigs that clusters hand out."""
        authority = base64.b64encode(self.authority.read_bytes()).decode()
        cluster = {"server": self.server, "certificate-authority-data": authority}
        token = self.admin_token if as_admin else self.user_token
        config = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
        }
        return write(self.folder / f"kubeconfig-{token[:8]}", json.dumps(config))

    def kubectl(self, *arguments, input=None):
        env = {"KUBECONFIG": self.kubeconfig(as_admin=True), "HOME": str(self.folder)}
        return run(program("kubectl"), *arguments, env=env, input=input)


@contextlib.contextmanager
def start_cluster(folder):
    etcd, apiserver = program("etcd"), program("kube-apiserver")
    run(program("openssl"), "genrsa", "-out", folder / "accounts.key", "2048", check=True)
    client_port, peer_port, port = free_ports(3)
    client, peer = (f"http://{LOOPBACK}:{number}" for number in (client_port, peer_port))
    cluster = Cluster(folder, port)
    etcd_flags = (
        f"--data-dir=etcd --listen-client-urls={client} --advertise-client-urls={client} "
        f"--listen-peer-urls={peer} --initial-advertise-peer-urls={peer} "
        f"--initial-cluster=default={peer}"
    )
    apiserver_flags = (
        f"--etcd-servers={client} --bind-address={LOOPBACK} --advertise-address={LOOPBACK} "
        f"--secure-port={port} --endpoint-reconciler-type=none --cert-dir=certs "
        "--service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key "
        f"--service-account-issuer={cluster.server} --token-auth-file=tokens.csv "
        "--authorization-mode=RBAC --service-cluster-ip-range=192.0.2.0/24"
    )
    with (
        process(folder / "etcd.log", etcd, *etcd_flags.split(), cwd=folder),
        process(folder / "apiserver.log", apiserver, *apiserver_flags.split(), cwd=folder),
    ):
        wait_for(cluster.is_ready, seconds=120, pause=0.25)
        with contextlib.closing(cluster):
            yield cluster
