"""Settings that would be lost between the manifests and the program, and what `check` says."""

import json
from typing import Annotated

import attrs
import pytest
import yaml
from manifests import pod, secret, thing, variables
from support import app, settings, write

from flagkit import Flag, Resource, Secret

FIELDS = {
    "workers": (int, 4),
    "token": (Secret | None, None),
    "leader": (settings("Leader", lease=(int, 1), name=(str, "")) | None, None),
    "fast": (Annotated[bool, Flag(exclusive="speed")], False),
    "slow": (Annotated[bool, Flag(exclusive="speed")], False),
    "user": (Annotated[str, Flag(env="DB_USER")], ""),
}
FLAGS = app(**FIELDS)
ONLY_FLAGS = app(None, {"sources": ("flag",)}, **FIELDS)
ONLY_FLAGS_NO_PREFIX = app(None, {"sources": ("flag",), "env_prefix": ""}, **FIELDS)
NO_FLAGS = app(None, {"sources": ("env", "file")}, **FIELDS)
HOST = app(host=Annotated[str, Flag(env="HOSTNAME")], path=Annotated[str, Flag(env="PATH")])


@attrs.frozen
class Limits:
    low: int = 0
    high: int = 9


@attrs.frozen
class Spec:
    size: int = 1
    tags: tuple[str, ...] = ()
    limits: Limits = Limits()


THING = Resource(Spec, "example.com/v1", "Thing")


@pytest.fixture
def check(cli):
    def run(*documents, options=(), target="FLAGS"):
        text = "---\n".join(d if isinstance(d, str) else yaml.safe_dump(d) for d in documents)
        status, output = cli("check", f"{__name__}:{target}", write("m.yaml", text), *options)
        return status, output.replace("Pod/x, container main: ", "")

    return run


def mounting(*mounts, **container):
    """A pod that reads the folder /etc/app. Each mount is its path, its volume and its subPath."""
    return pod(
        args=["--config=/etc/app"],
        volumes=[{"name": f"v{at}", **mount[1]} for at, mount in enumerate(mounts)],
        volumeMounts=[
            {"name": f"v{at}", "mountPath": path, "subPath": sub_path}
            for at, (path, _, sub_path) in enumerate(mounts)
        ],
        **container,
    )


IN_CONFIG = {"configMap": {"name": "c"}}
IN_OUTSIDE = {"secret": {"secretName": "outside"}}
OUTSIDE = {"secretKeyRef": {"name": "outside", "key": "k"}}


@pytest.mark.parametrize(
    ("document", "given"),
    [
        (pod(env=variables(TZ="UTC", APP_WORKERS="")), "0 settings"),
        (pod(args=["--workers=4"], env=variables(APP_WORKERS="2")), "1 setting"),
        (pod(args=["--fast"]), "1 setting"),
        (pod(env=variables(APP_TOKEN_FILE="/in/the/image")), "1 setting"),
        (pod(envFrom=[{"secretRef": {"name": "outside"}}]), "0 settings"),
        (mounting(("/etc/app", IN_CONFIG, ""), env=variables(APP_TOKEN=OUTSIDE)), "3 settings"),
    ],
)
def test_ok_says_how_many_settings_were_given(check, document, given):
    config = thing("ConfigMap", "c", data={"c.yaml": "leader: {lease: 2, name: a}"})
    status, output = check(document, config)
    assert (status, output.splitlines()[-1]) == (0, f"ok, {given} given")


@pytest.mark.parametrize(
    ("spec", "given"),
    [({}, "0 settings"), ({"tags": ["a", "b"], "limits": {"low": 1, "high": 2}}, "3 settings")],
)
def test_a_resources_ok_counts_too(check, spec, given):
    document = thing("Thing", spec=spec) | {"apiVersion": "example.com/v1"}
    assert check(document, target="THING") == (0, f"Thing/x: ok, {given} given\n")


def test_a_repeated_key_in_json(check):
    text = json.dumps(thing("List", items=[pod(args=["--workers=1"], command=["app"])]))
    status, output = check(text.replace('"command": ["app"]', '"args": []'))
    assert (status, 'the key "args" is given twice' in output) == (1, True)


def test_a_repeated_key_counts_only_in_what_the_workload_uses(check):
    config = "{kind: ConfigMap, metadata: {name: c}, data: {A: b, A: c}}\n"
    sidecar = {"name": "side", "image": "side", "envFrom": [{"configMapRef": {"name": "c"}}]}
    assert check(pod(image="app"), config)[0] == 0
    assert check(pod(sidecar, image="app"), config)[0] == 1


def test_a_merged_key_may_be_overridden(check):
    text = "kind: Pod\nspec:\n  containers:\n  - {<<: {name: a, args: [-x]}, args: []}\n"
    assert check(text)[0] == 0


def test_other_unknown_fields_may_be_a_newer_kubernetes(check):
    document = pod(energyClass="low", env=[{"name": "A", "valueFrom": {"cloudKeyRef": {}}}])
    document["spec"] |= {"resources": {}, "securityContext": {}, "placementHints": []}
    assert check(document, options=["--strict"])[0] == 0


@pytest.mark.parametrize(
    ("name", "namespace", "near"),
    [
        ("app-config-7h2k9m4t8c", "prod", "ConfigMap/app-config-7h2k9m4t8c"),
        ("app-config", "dev", 'one of that name in the namespace "dev"'),
        ("release-app-config", "prod", "ConfigMap/release-app-config"),
        ("app-confg", "prod", "ConfigMap/app-confg"),
        ("app-config-dashboards", "prod", None),
    ],
)
@pytest.mark.parametrize(
    "document",
    [
        pod(envFrom=[{"configMapRef": {"name": "app-config"}}]),
        mounting(("/etc/app", {"configMap": {"name": "app-config"}}, "")),
    ],
)
def test_a_config_map_with_a_near_name_is_named(check, document, name, namespace, near):
    document = document | {"metadata": {"name": "x", "namespace": "prod"}}
    config = thing("ConfigMap") | {"metadata": {"name": name, "namespace": namespace}}
    status, output = check(document, config)
    warnings = [line for line in output.splitlines() if line.startswith("warning")]
    expected = f"warning: ConfigMap/app-config is not in the manifests, but they hold {near}"
    assert (status, warnings) == (0, [expected] if near else [])


def test_a_secret_that_is_in_use_is_no_typo_of_another(check):
    document = pod(envFrom=[{"secretRef": {"name": name}} for name in ("db-1", "db-2")])
    assert check(document, secret("db-1"), options=["--strict"])[0] == 0


BOTH = {"projected": {"sources": [IN_CONFIG, {"secret": {"name": "outside"}}]}}


@pytest.mark.parametrize(
    "mounts",
    [
        [("/etc/app", BOTH, "")],
        [("/etc/app/workers", IN_CONFIG, "workers")],
        [("/etc/app", {"emptyDir": {}}, ""), ("/etc/app/workers", IN_CONFIG, "workers")],
        [("/etc/app/token", IN_OUTSIDE, "k"), ("/etc/app/workers", IN_CONFIG, "workers")],
        [("/etc/app", IN_CONFIG, ""), ("/etc/app/tls", IN_OUTSIDE, "")],
        [("/etc/app", BOTH, ""), ("/etc/app/tls", IN_OUTSIDE, "")],
        [("/etc/app", IN_CONFIG, ""), ("/etc/app/cache", {"emptyDir": {}}, "mine")],
    ],
)
def test_the_known_keys_of_a_folder_are_checked_and_a_volume_in_it_is_no_key(check, mounts):
    status, output = check(mounting(*mounts), thing("ConfigMap", "c", data={"workers": "many"}))
    assert (status, 'problem: file /etc/app/workers: "many"' in output) == (1, True)
    status, output = check(mounting(*mounts), thing("ConfigMap", "c", data={"workers": "2"}))
    assert status == 0, output


NESTED = {"secret": {"secretName": "outside", "items": [{"key": "k", "path": "tls/key"}]}}


@pytest.mark.parametrize(
    ("outer", "inner", "starts"),
    [
        (IN_CONFIG, ("/etc/app/token", IN_OUTSIDE, "k"), False),
        (IN_CONFIG, ("/etc/app/tls/key", NESTED, "tls/key"), False),
        (BOTH, ("/etc/app/workers", IN_CONFIG, "workers"), False),
        (IN_CONFIG, ("/etc/app/tls", NESTED, "tls"), True),
        (IN_CONFIG, ("/etc/app-token", IN_OUTSIDE, "k"), True),
        ({"emptyDir": {}}, ("/etc/app/token", IN_OUTSIDE, "k"), True),
    ],
)
def test_a_file_mounted_inside_a_config_maps_mount(check, outer, inner, starts):
    config = thing("ConfigMap", "c", data={"workers": "2"})
    status, output = check(mounting(("/etc/app", outer, ""), inner), config)
    assert (status == 0, "the kubelet makes a folder" not in output) == (starts, starts)


@pytest.mark.parametrize(
    ("target", "container", "options", "status"),
    [
        ("ONLY_FLAGS", {"env": variables(APP_WORKERS="8")}, [], 1),
        ("ONLY_FLAGS", {"env": variables(DB_USER="me")}, [], 1),
        ("ONLY_FLAGS", {"env": variables(APP_WORKERS="8")}, ["--allow-env=APP_*"], 0),
        ("ONLY_FLAGS", {"env": variables(APP_N="8"), "args": ["--workers=$(APP_N)"]}, [], 0),
        ("ONLY_FLAGS_NO_PREFIX", {"env": variables(LEADER_LEASE="8")}, [], 1),
        ("ONLY_FLAGS_NO_PREFIX", {"env": variables(TZ="UTC")}, ["--strict"], 0),
        ("NO_FLAGS", {"args": ["--leader-lease", "8"]}, [], 1),
        ("NO_FLAGS", {"args": ["--workers=8"]}, ["--allow-flag=workers"], 0),
        ("NO_FLAGS", {"args": ["--verbose"]}, [], 0),
        ("NO_FLAGS", {"command": ["sh", "-c", "app"]}, [], 0),
    ],
)
def test_a_setting_in_a_source_that_is_not_read(check, target, container, options, status):
    result = check(pod(**container), options=options, target=target)
    assert (result[0], result[1].count("nothing reads it")) == (status, status)


@pytest.mark.parametrize(("key", "status"), [("token", 0), ("ca.crt", 0), ("tokn", 1)])
def test_the_cluster_fills_a_service_accounts_secret(check, key, status):
    token = thing("Secret", "s", type="kubernetes.io/service-account-token")
    by_variable = pod(env=variables(APP_TOKEN={"secretKeyRef": {"name": "s", "key": key}}))
    volume = {"secret": {"secretName": "s", "items": [{"key": key, "path": "token"}]}}
    assert check(by_variable, token)[0] == status
    assert check(mounting(("/etc/app", volume, "")), token)[0] == status
    assert check(by_variable, token | {"type": "Opaque"})[0] == 1


def test_the_runtime_sets_some_variables_which_the_kubelet_cannot_expand(check):
    assert check(pod(), target="HOST", options=["--strict"])[0] == 0
    assert "stays as it is" in check(pod(args=["--host=$(HOSTNAME)"]), target="HOST")[1]


BAD = variables(APP_WORKERS="x")
USES_C = pod(envFrom=[{"configMapRef": {"name": "c"}}])


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        ([pod(resources={"env": BAD})], 'holds "env"'),
        ([pod(ports=[{"containerPort": 80, "args": ["--workers=x"]}])], 'holds "args"'),
        ([USES_C, thing("ConfigMap", "c", data=None, APP_WORKERS="x")], "indent it under data"),
        ([USES_C, thing("ConfigMap", "c", spec={"data": {"APP_WORKERS": "x"}})], 'holds "data"'),
    ],
)
def test_a_field_at_the_wrong_depth(cli, documents, cause):
    status, output = cli("check", f"{__name__}:FLAGS", write("m.yaml", yaml.dump_all(documents)))
    assert status == 1 and cause in output


def test_an_init_container_that_names_the_program(cli):
    document = pod(name="app", image="app")
    document["spec"]["initContainers"] = [
        {"name": "migrate", "image": "app", "command": ["app"], "env": BAD}
    ]
    status, output = cli("check", f"{__name__}:FLAGS", write("m.yaml", yaml.dump(document)))
    assert status == 1 and "container migrate: 1 problem" in output
