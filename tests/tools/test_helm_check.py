"""`flagkit check`, on manifests as charts render them."""

import copy
from datetime import timedelta
from typing import Annotated

import attrs
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from manifests import pod, secret, thing, variables
from support import app, flagkit, places, write

from flagkit import Flag, FlagSet, Secret


@attrs.frozen
class Args:
    cluster: str
    workers: int = 4
    low: int = 0
    wait: timedelta = timedelta(0)
    token: Secret | None = None
    debug: bool = False

    def __attrs_post_init__(self):
        if self.low > self.workers:
            raise ValueError("low is above workers")


FLAGS = FlagSet(Args, "app", renamed={"threads": "workers"}, removed={"old": "gone"})
TARGET = f"{__name__}:FLAGS"
CLUSTER = "--cluster=c"
OUTSIDE = {"secretKeyRef": {"name": "outside", "key": "k"}}


@pytest.fixture
def check(cli):
    """The exit status, and the output less the container's name on each line."""

    def run(*documents, options=(), target=TARGET):
        text = "---\n".join(d if isinstance(d, str) else yaml.safe_dump(d) for d in documents)
        status, output = cli("check", target, write("m.yaml", text), *options)
        return status, output.replace("Pod/x, container main: ", "")

    return run


def test_the_report():
    env = variables(APP_WAIT="30", APP_DEAD="1", APP_CLUSTER={"fieldRef": {"fieldPath": "a"}})
    text = yaml.safe_dump(pod(args=["--threads=2", "--old", "--workres=1"], env=env))
    result = flagkit("check", f"{__file__}:FLAGS", "-", input=text)
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        f"Pod/x, container main: {line}"
        for line in [
            "problem: flag --workres: unknown flag; did you mean --workers?",
            "problem: env APP_DEAD: unknown variable; no setting reads it",
            'problem: env APP_WAIT: "30" has no unit; write 30s',
            "warning: flag --threads: renamed; use --workers",
            "warning: flag --old: removed, and ignored: gone",
            "not checked: env APP_CLUSTER: its value is not in the manifests",
            "3 problems",
        ]
    ]


def test_every_workload(check):
    spec = pod(args=[CLUSTER])["spec"]
    template = {"template": {"spec": spec}}
    kinds = ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job"]
    cron = thing("CronJob", spec={"jobTemplate": {"spec": template}})
    custom = thing("Job", spec={"tasks": []}) | {"apiVersion": "batch.example.com/v1"}
    listed = thing("List", items=[cron, thing("Pod", "y", spec=spec), custom])
    status, output = check("# nothing\n", *(thing(kind, spec=template) for kind in kinds), listed)
    assert (status, output.count(", container main: ok, 1 setting given\n")) == (0, 8)


@pytest.mark.parametrize(
    ("command", "args"),
    [
        (None, []),
        (["/usr/local/bin/manager"], []),
        (["python3.12", "-uX", "dev", "/app/main.py"], []),
        (["python"], ["-m", "pkg.app"]),
        (None, ["python", "-mapp"]),
        (None, ["main.py"]),
        (["tini", "-g", "--"], ["uv", "run", "app"]),
        (["opentelemetry-instrument", "python", "-m", "app"], []),
        (["linkerd-await", "--shutdown", "--", "gosu", "me", "/app"], []),
    ],
)
def test_commands(check, command, args):
    assert check(pod(command=command, args=[*args, CLUSTER])) == (0, "ok, 1 setting given\n")


def test_a_hosts_own_flags(check):
    document = pod(args=["run", "--log_level", "info", CLUSTER, "-v", "--wait", "1s", "--x=1"])
    allowed = [
        "--allow-flag",
        "--log-level",
        "--allow-flag=-v",
        "--allow-flag=x",
        "--allow-flag=run",
    ]
    assert check(document, options=allowed) == (0, "ok, 2 settings given\n")
    assert check(document, options=allowed[:-2])[0] == 1
    wrapped = pod(command=["sh", "-c", "exec app"], env=variables(APP_CLUSTER="c"))
    assert check(wrapped, options=["--no-args"]) == (0, "ok, 1 setting given\n")


def test_a_hosts_subcommand_after_one_of_our_switches(check):
    document = pod(args=["--debug", "run", "--workers", "8", "--cluster", "run"])
    assert check(document, options=["--allow-flag", "run"]) == (0, "ok, 3 settings given\n")


@pytest.mark.parametrize(
    "container",
    [
        {"command": ["kopf", "run", "--standalone", "-A", "/src/handlers.py"]},
        {"command": ["python", "-m", "kopf"], "args": ["run", "--verbose", "-m", "app"]},
        {"args": ["kopf", "run", "--liveness=http://:8080/healthz", "app.py"]},
    ],
)
def test_the_arguments_of_kopf_run_are_not_ours(check, container):
    assert check(pod(**container, env=variables(APP_CLUSTER="c"))) == (0, "ok, 1 setting given\n")


NO_PREFIX = FlagSet(Args, "app", env_prefix="")
STRICT = FlagSet(Args, "app", unknown_env="error")
ABSENT = {"secretKeyRef": {"name": "s", "key": "absent", "optional": True}}


@pytest.mark.parametrize(
    ("flags", "env", "options", "status", "clue"),
    [
        ("FLAGS", {"APP_WORKRES": ABSENT}, [], 1, "did you mean APP_WORKERS?"),
        ("FLAGS", {"APP_WORKRES": ""}, [], 1, "did you mean APP_WORKERS?"),
        ("FLAGS", {"APP_WORKERS": ABSENT, "APP_OLD": ABSENT}, ["--strict"], 0, "ok"),
        ("FLAGS", {"AP_WORKERS": "1"}, [], 1, "did you mean APP_WORKERS? If not, pass --allow-env"),
        ("FLAGS", {"app_workers": "1"}, [], 1, "did you mean APP_WORKERS?"),
        ("FLAGS", {"App_Workers": "1", "APP_WORKERS": "1"}, [], 1, "did you mean APP_WORKERS?"),
        ("FLAGS", {"APP_workers": "1"}, [], 1, "did you mean APP_WORKERS?"),
        ("NO_PREFIX", {"workers": "1", "WORKERS": "1"}, [], 1, "did you mean WORKERS?"),
        ("FLAGS", {"TZ": "UTC"}, ["--strict"], 0, "ok"),
        ("FLAGS", {"APP_IP": "1", "APP_LOW": "$(APP_IP)"}, ["--strict"], 0, "ok"),
        ("FLAGS", {"APP_X_Y": "1"}, ["--allow-env=APP_X_*", "--strict"], 0, "ok"),
        ("STRICT", {"APP_X_Y": "1"}, ["--allow-env=APP_X_*"], 1, "unknown variable"),
        ("NO_PREFIX", {"WORKRES": "1"}, [], 1, "did you mean WORKERS?"),
        ("NO_PREFIX", {"TOKN_FIL": "1"}, [], 1, "did you mean TOKEN_FILE?"),
        ("NO_PREFIX", {"WRKRS": "1", "TZ": "UTC"}, [], 0, "warning: no setting reads WRKRS or TZ"),
        ("NO_PREFIX", {"WORKER": "1", "WORKERS": "1"}, [], 0, "warning: no setting reads WORKER;"),
        ("NO_PREFIX", {"TZ": "UTC"}, ["--strict"], 1, "warning"),
        ("NO_PREFIX", {"no_proxy": "a", "HTTPS_PROXY": "b"}, ["--strict"], 0, "ok"),
    ],
)
def test_variables_that_no_setting_reads(check, flags, env, options, status, clue):
    document = pod(args=[CLUSTER], env=variables(**env))
    result = check(document, secret(), options=options, target=f"{__name__}:{flags}")
    assert (result[0], clue in result[1], result[1].count("problem: ") < 2) == (status, True, True)


@given(word=st.text("ABC", min_size=7, max_size=12), data=st.data())
def test_a_near_miss_is_one_edit_away_or_two_in_a_long_name(check, word, data):
    def edits(text):
        for at in range(len(text) + 1):
            head, tail = text[:at], text[at:]
            yield from (head + letter + rest for letter in "ABC" for rest in (tail, tail[1:]))
            yield from (head + tail[1:], head + tail[1::-1] + tail[2:])

    typo = word
    for _ in range(data.draw(st.integers(1, 3))):
        typo = data.draw(st.sampled_from(list(edits(typo))))
    globals()["ONE"] = app(None, {"env_prefix": ""}, **{word.lower(): (str, "")})
    status = check(pod(env=variables(**{typo: "x"})), target=f"{__name__}:ONE")[0]
    is_long = max(len(word), len(typo)) >= 10
    if typo != word and typo in edits(word):
        assert status == 1
    elif typo == word or not (is_long and set(edits(word)) & set(edits(typo))):
        assert status == 0


def test_a_value_that_an_outside_source_may_override_gets_a_warning(check):
    config = thing("ConfigMap", "c", data={"APP_LOW": "9", "APP_WAIT": "x"})
    sources = [{"configMapRef": {"name": "c"}}, {"secretRef": {"name": "outside"}}]
    status, output = check(pod(args=[CLUSTER], envFrom=sources), config)
    assert (status, "Secret/outside may override the value" in output) == (0, True)
    assert check(pod(args=[CLUSTER], envFrom=sources[::-1]), config)[0] == 1
    assert check(pod(args=[CLUSTER], envFrom=sources, env=variables(APP_WAIT="x")), config)[0] == 1
    config["data"]["APP_WIAT"] = "1s"
    assert check(pod(args=[CLUSTER], envFrom=sources), config)[1].endswith("\n1 problem\n")


LINKED = app(service_port=int, api=Annotated[str, Flag(env="KUBERNETES_SERVICE_HOST")])


@pytest.mark.parametrize(
    ("service", "pod_spec", "status"),
    [
        ({}, {}, 1),
        ({"ports": [{"port": 81}]}, {}, 0),
        ({"clusterIP": "None"}, {}, 0),
        ({}, {"enableServiceLinks": False}, 0),
    ],
)
def test_services_give_their_variables(check, service, pod_spec, status):
    document = pod(env=variables(APP_SERVICE_PORT="80"))
    document["spec"] |= pod_spec
    spec = {"ports": [{"port": 80}], **service}
    result = check(document, thing("Service", "app", spec=spec), target=f"{__name__}:LINKED")
    assert (result[0], "Kubernetes set it for a Service" in result[1]) == (status, bool(status))


def test_a_services_port_can_be_expanded(check):
    service = thing("Service", "my-db", spec={"ports": [{"name": "sql", "port": 5432}]})
    assert shown(check, service, args=["--wait=$(MY_DB_SERVICE_PORT_SQL)"]) == "5432"


@pytest.mark.parametrize(
    ("value", "status"), [(None, 1), ("", 1), ("../a", 1), ("a", 0), (OUTSIDE, 0)]
)
def test_a_sub_path_expression_needs_its_variables(check, value, status):
    mount = {"name": "v", "mountPath": "/data", "subPathExpr": "$(DIR)"}
    env = [] if value is None else variables(DIR=value)
    volumes = [{"name": "v", "emptyDir": {}}]
    assert check(pod(args=[CLUSTER], env=env, volumes=volumes, volumeMounts=[mount]))[0] == status


def shown(check, *documents, **container):
    """The text that reaches `wait`, which is no duration."""
    _, output = check(pod(**container), *documents)
    return output.split("problem: ")[1].split('"')[1]


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        ("$(A)-$(B)-$(C)", "a-a$(C)-c"),
        ("$$(A) $$$(A) $$ $A $", "$(A) $a $ $A $"),
        ("$(NONE) $() $(A $$", "$(NONE) $() $(A $"),
        ("$($(A))", "$($(A))"),
    ],
)
def test_expansion(check, text, expanded):
    env = variables(A="a", B="$(A)$(C)", C="c")
    assert shown(check, env=env, args=[f"--wait={text}"]) == expanded


@given(text=st.text("$()AB\\", max_size=12))
def test_expansion_agrees_with_a_plain_scan(check, text):
    expected, rest = "", text
    while rest:
        name, closed, after = rest[2:].partition(")")
        if rest.startswith("$(") and closed:
            expected, rest = expected + ("a" if name == "A" else f"$({name})"), after
        else:
            expected, rest = expected + rest[0], rest[2 if rest.startswith("$$") else 1 :]
    assert shown(check, env=variables(A="a"), args=[f"--wait=x{text}"]) == f"x{expected}"


def test_the_order_of_variables(check):
    maps = [thing("ConfigMap", name, data={"WAIT": f"{name}$(A)"}) for name in "ab"]
    sources = [{"prefix": "APP_", "configMapRef": {"name": name}} for name in "ab"]
    assert shown(check, *maps, envFrom=sources) == "b$(A)"
    assert shown(check, *maps, envFrom=sources, env=variables(APP_WAIT="$(APP_WAIT)!")) == "b$(A)!"
    reference = {"configMapKeyRef": {"name": "a", "key": "WAIT"}}
    assert shown(check, *maps, envFrom=sources, env=variables(APP_WAIT=reference)) == "a$(A)"


@pytest.mark.parametrize(
    "container",
    [
        {"env": variables(APP_CLUSTER=OUTSIDE, APP_WORKERS=OUTSIDE, APP_LOW="9")},
        {"env": variables(NUM=OUTSIDE), "args": ["--cluster", "$(NUM)", "--wait=$(NUM)s"]},
        {"env": variables(EXTRA=OUTSIDE), "args": ["$(EXTRA)"]},
        {"env": variables(APP_CONFIG=OUTSIDE)},
        {"envFrom": [{"secretRef": {"name": "outside"}}], "args": ["--workers=$(NUM)"]},
        {"args": [CLUSTER, "--workers=$(DB_SERVICE_PORT)", "--token-file=/in/the/image"]},
        {"args": ["--config=local.yaml", "--low=9"]},
    ],
)
def test_what_cannot_be_seen_is_not_held_against_the_chart(check, container, monkeypatch):
    write("local.yaml", "workers: bad")
    monkeypatch.setenv("APP_WAIT", "bad")
    status, output = check(pod(**container))
    assert (status, "not checked: " in output) == (0, True)


@pytest.mark.parametrize(
    ("container", "clue"),
    [
        ({}, "cluster: required"),
        ({"envFrom": [{"prefix": "DB_", "secretRef": {"name": "outside"}}]}, "cluster: required"),
        *(
            ({"command": command, "args": [CLUSTER]}, "must begin with a program")
            for command in (["app --config=/a"], ["--debug"], ["python", "-m", "app -v"])
        ),
        ({"args": [CLUSTER, "--low=9"]}, "low is above workers"),
        ({"args": [CLUSTER, "--workers", 8]}, "args[2]: Kubernetes takes only text"),
        ({"args": [CLUSTER], "env": variables(APP_WORKERS=8)}, "env APP_WORKERS: Kubernetes"),
        (
            {"env": variables(APP_CLUSTER={"secretKeyRef": {"name": "s", "key": "absent"}})},
            'Secret/s has no key "absent"',
        ),
    ],
)
def test_one_problem(check, container, clue):
    status, output = check(pod(**container), secret(k="v"))
    assert (status, clue in output, output.endswith("\n1 problem\n")) == (1, True, True)


CONFIG = thing(
    "ConfigMap", "c", data={"good.yaml": "cluster: c\ntoken_file: pw", "bad.toml": "low='x'"}
)
GOOD = {"name": "c", "items": [{"key": "good.yaml", "path": "app/c.yaml"}]}
PASSWORD = {"name": "s", "items": [{"key": "pw", "path": "app/pw"}]}
PROJECTED = {"projected": {"sources": [{"configMap": GOOD}, {"secret": PASSWORD}]}}


@pytest.mark.parametrize(
    ("volume", "mount", "path", "status", "clue"),
    [
        (PROJECTED, {}, "/etc/app/c.yaml", 0, "ok"),
        (PROJECTED, {}, "app/", 0, "ok"),
        (PROJECTED, {"subPath": "app"}, "/etc", 0, "ok"),
        (PROJECTED, {}, "/etc/good.yaml", 1, "file /etc/good.yaml: cannot be read"),
        ({"configMap": GOOD}, {}, "/etc/app", 1, "token_file: the secret's file cannot be read"),
        ({"configMap": {"name": "c"}}, {}, "/etc", 1, 'file /etc/bad.toml: low: "x"'),
        (
            {"configMap": {"name": "c"}},
            {"mountPath": "/etc/d/my.toml", "subPath": "bad.toml"},
            "/etc/d",
            1,
            'file /etc/d/my.toml: low: "x"',
        ),
        ({"configMap": {"name": "outside"}}, {}, "/etc/c.yaml", 0, "not checked: file /etc/c.yaml"),
        ({"configMap": GOOD | {"name": "outside"}}, {}, "/etc/c.yaml", 1, "cannot be read"),
        ({"emptyDir": {}}, {}, "/etc/c.yaml", 0, "not checked"),
    ],
)
def test_mounts(check, volume, mount, path, status, clue):
    document = pod(
        args=[f"--config={path}"],
        workingDir="/etc",
        volumes=[{"name": "v", **volume}],
        volumeMounts=[{"name": "v", "mountPath": "/etc/", **mount}],
    )
    result = check(document, CONFIG, secret(pw="pw"))
    assert (result[0], clue in result[1]) == (status, True)


@given(
    data=st.data(), junk=st.sampled_from([None, "", "/", "..", "\0", 1, True, [], [[]], {"a": {}}])
)
def test_any_manifest_gets_an_answer(check, data, junk):
    document = pod(
        command=["python", "-m", "app"],
        args=["--config=/etc/app", "--wait", "$(A)"],
        env=variables(A="1s", APP_LOW={"secretKeyRef": {"name": "s", "key": "pw"}}),
        envFrom=[{"prefix": "X_", "configMapRef": {"name": "c"}}],
        volumes=[{"name": "v", **PROJECTED}],
        volumeMounts=[{"name": "v", "mountPath": "/etc", "subPathExpr": ""}],
    )
    documents = copy.deepcopy([document, CONFIG, secret(pw="1")])
    table, key = data.draw(st.sampled_from([place for d in documents for place in places(d)]))
    table[key] = junk
    status, output = check(*documents)
    assert output.endswith({0: " given\n", 1: ("problem\n", "problems\n"), 2: "\n"}[status])
    assert "own code failed" not in output


def test_no_secrets_data_is_printed(check):
    document = pod(
        args=["--low=$(APP_WORKERS)0", "--$(APP_WORKERS)", "--config=/etc/c.yaml"],
        envFrom=[{"secretRef": {"name": "s"}}],
        volumes=[{"name": "v", "secret": {"secretName": "file"}}],
        volumeMounts=[{"name": "v", "mountPath": "/etc"}],
    )
    file = thing("Secret", "file", stringData={"c.yaml": "wait: finch\nfinch: 1\nfinch: 2"})
    status, output = check(document, secret(APP_WORKERS="canary"), file)
    assert (status, output.count("problem: ")) == (1, 7)
    assert "canary" not in output
    assert "finch" not in output


@pytest.mark.parametrize(
    ("text", "clue"),
    [
        ("", "no container"),
        (thing("Service"), "no container"),
        (thing("Deployment", spec={}), "no containers"),
        ("a: [", "not valid YAML"),
        ("just words", "not a table"),
        ("a: 1", "has no kind"),
        (pod(args="--x"), "m.yaml:7: args is not a list"),
        (pod(command=["/bin/sh", "-c", "app"]), "through a shell"),
        (pod(command=["/entrypoint.sh"]), "through a shell"),
        (pod(command=["python", "-c", "1"]), "python -c"),
        (pod(command=["env", "A=1", "app"]), "env, with options"),
    ],
)
def test_could_not_check(check, text, clue):
    status, output = check(text)
    assert (status, output.count("\n"), clue in output) == (2, 1, True)


@pytest.mark.parametrize(
    "args",
    [["--$(X)"], ["-$(X)"], ["$(X)"], ["--wait", "--$(X)"], ["--wait=$(X)"], ["--config=/$(X)"]],
)
@pytest.mark.parametrize("data", ["zq=wv", "zq wv", "zqzqzqzq:wv", "low=zq"])
def test_no_piece_of_a_secrets_data_is_printed(check, args, data):
    env = variables(X={"secretKeyRef": {"name": "s", "key": "k"}})
    output = check(pod(args=[CLUSTER, *args], env=env), secret(k=data))[1]
    assert not any(piece in output for piece in ("z", "wv", "--low"))


def test_a_shell_variable_is_offered_as_kubernetes_writes_it(check):
    env = variables(POD_IP={"fieldRef": {"fieldPath": "status.podIP"}})
    status, output = check(pod(args=["--cluster=${POD_IP}"], env=env))
    assert (status, "Kubernetes expands $(POD_IP)" in output) == (0, True)


@pytest.mark.parametrize("env", [{"APP_TOKEN": "a$(zq)b"}, {"APP_CLUSTER": "pg://a:x$(zq)y@h"}])
def test_what_looks_like_a_reference_in_a_password_is_not_printed(check, env):
    output = check(pod(env=variables(**env)))[1]
    assert ("stays as it is" in output, "zq" in output) == (True, False)
