"""A real etcd and kube-apiserver, on loopback."""

import contextlib
import json
import secrets
import socket
import ssl
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

from support import clean_env, program, run, wait_for, write

LOOPBACK = "127.0.0.1"


@contextlib.contextmanager
def process(log, *command, env=None):
    with open(log, "w") as output:
        child = subprocess.Popen(command, env=clean_env(**env or {}), stdout=output, stderr=output)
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
    def __init__(self, port, user):
        self.server = f"https://{LOOPBACK}:{port}"
        self.authority = str(Path("certs/apiserver.crt").resolve())
        self.admin_token, self.user_token = secrets.token_hex(), secrets.token_hex()
        tokens = f"{self.admin_token},admin,admin,system:masters\n{self.user_token},{user},user\n"
        write("tokens.csv", tokens)

    def call(self, method, path, body=None):
        """As the administrator. None for 404."""
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.admin_token}", "Content-Type": kind}
        data = body and json.dumps(body).encode()
        request = urllib.request.Request(self.server + path, data, headers, method=method)
        trust = urllib.request.HTTPSHandler(
            context=ssl.create_default_context(cafile=self.authority)
        )
        opener = urllib.request.build_opener(trust, urllib.request.ProxyHandler({}))
        try:
            with opener.open(request, timeout=10) as response:
                return json.load(response) if path != "/readyz" else True
        except urllib.error.HTTPError as error:
            error.close()
            if error.code != 404:
                raise
            return None

    def is_ready(self):
        with contextlib.suppress(OSError):
            return self.call("GET", "/readyz") and self.call("GET", "/api/v1/namespaces/default")

    def kubeconfig(self):
        """For the user, who has only the rights that the test grants."""
        cluster = {"server": self.server, "certificate-authority": self.authority}
        config = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": self.user_token}}],
        }
        return str(Path(write("kubeconfig", json.dumps(config))).resolve())


@contextlib.contextmanager
def start_cluster(user):
    etcd, apiserver = program("etcd"), program("kube-apiserver")
    run(program("openssl"), "genrsa", "-out", "accounts.key", "2048", check=True)
    client_port, peer_port, port = free_ports(3)
    client, peer = (f"http://{LOOPBACK}:{number}" for number in (client_port, peer_port))
    cluster = Cluster(port, user)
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
        process("etcd.log", etcd, *etcd_flags.split()),
        process("apiserver.log", apiserver, *apiserver_flags.split()),
    ):
        wait_for(cluster.is_ready, seconds=120, pause=0.25)
        yield cluster
