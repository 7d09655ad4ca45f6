"""`flagkit check` and the schema, against the API server, kubectl and Helm themselves."""

import contextlib
import json
import random
import re
from collections import Counter
from datetime import timedelta
from typing import Annotated

import pytest
import yaml
from generated import Program, seeds
from jsonschema import Draft7Validator
from manifests import thing
from support import app, load, program, run, settings, write

from flagkit import ConfigError, DeclarationError, Flag

FLAGS = app(wait=(timedelta, timedelta(0)))
TARGET = f"{__name__}:FLAGS"

FIELD = "{fieldRef: {fieldPath: metadata.name}}"
EMPTY = "{name: v, emptyDir: {}}"


def stateful_set(container="", volumes="", sidecar=""):
    return f"""
apiVersion: apps/v1
kind: StatefulSet
metadata: {{name: app}}
spec:
  selector: {{matchLabels: {{a: b}}}}
  volumeClaimTemplates:
  - metadata: {{name: claim}}
    spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}}
  template:
    metadata: {{labels: {{a: b}}}}
    spec:
      volumes: [{volumes}]
      containers:
      - {{name: app, image: app, {container}}}
      - {{name: side, image: side, {sidecar}}}
"""


def mount(more="", name="v"):
    return f"volumeMounts: [{{name: {name}, mountPath: /a, {more}}}]"


@pytest.mark.parametrize(
    ("parts", "is_admitted"),
    [
        ([], True),
        ([mount()], False),
        (["", "", mount()], False),
        ([mount(name="claim")], True),
        ([mount("subPath: b"), EMPTY], True),
        ([mount("subPath: /b"), EMPTY], False),
        ([mount("subPath: b/../c"), EMPTY], False),
        ([mount("subPath: b, subPathExpr: c"), EMPTY], False),
        (["volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /a}]", EMPTY], False),
        (["", f"{EMPTY}, {EMPTY}"], False),
        (["", "{name: v, secret: {name: s}}"], False),
        (["", "{name: v, secret: {secretName: s}}"], True),
        (["", "{name: v, projected: {sources: [{secret: {secretName: s}}]}}"], False),
        (["", "{name: v, configMap: {name: c, items: [{key: a, path: /a}]}}"], False),
        ([f"env: [{{name: A, value: a, valueFrom: {FIELD}}}]"], False),
        ([f"env: [{{name: A, value: '', valueFrom: {FIELD}}}]"], True),
        (["env: [{name: A, valueFrom: {}}]"], False),
        (["env: [{name: A, valueFrom: {secretKeyRef: {name: s}}}]"], False),
        (["env: [{name: A=b}]"], False),
        (["envFrom: [{prefix: A}]"], False),
        *(([f"env: [{{name: A, value: {text}}}]"], False) for text in ("1_000", "0b11", "0X1F")),
        (["env: [{name: A, value: 52e1234}]"], True),
    ],
)
def test_a_pod_that_cannot_start(cluster, cli, parts, is_admitted):
    # The server does not look at a StatefulSet's volumes until it makes a pod of it.
    document = stateful_set(*parts)
    as_deployment = re.sub(r"(?s)  volumeClaimTemplates.*?(?=  template)", "", document)
    sent = document if "claim," in document else as_deployment.replace("StatefulSet", "Deployment")
    result = cluster.kubectl("create", "--dry-run=server", "-f", "-", input=sent)
    assert (result.returncode == 0) == is_admitted, result.stderr
    status, output = cli("check", TARGET, write("m.yaml", document))
    assert (status, output.count("problem: ")) == (int(not is_admitted),) * 2, output


def test_a_variable_twice(cluster, cli):
    file = write("m.yaml", stateful_set("env: [{name: A, value: a}, {name: A, value: b}]"))
    assert cluster.kubectl("create", "--dry-run=server", "-f", file).returncode == 0
    result = cluster.kubectl("apply", "--server-side", "--dry-run=server", "-f", file)
    assert "duplicate entries" in result.stderr
    status, output = cli("check", TARGET, file)
    assert (status, "warning: env A: is in env twice" in output) == (0, True)


def as_kubectl_reads(text):
    arguments = "label", "--local", "-f", "-", "a=b", "-o", "jsonpath={.spec}{'\\n'}"
    result = run(program("kubectl"), *arguments, input=text, check=True)
    return [json.loads(line) for line in result.stdout.splitlines()]


POD = """
apiVersion: v1
kind: Pod
metadata: {name: x, annotations: {a: &blank }}
spec:
  containers:
  - name: app
"""


def json_pod(name, wait):
    return json.dumps(thing("Pod", name, spec={"containers": [{"name": "app", "args": [wait]}]}))


@pytest.mark.parametrize(
    "text",
    [
        POD + "    args: [--wait=own]\n    <<: {args: [--wait=merged]}\n",
        POD + "    <<: {args: [--wait=merged]}\n    args: [--wait=own]\n",
        POD + "    <<: {args: [--wait=first]}\n    <<: {args: [--wait=second]}\n",
        POD + "    <<: [{args: [--wait=first]}, {args: [--wait=second]}]\n",
        POD + "    args: [--wait=first]\n    env: *blank\n    args: [--wait=second]\n",
        json_pod("a", "--wait=first") + json_pod("b", "--wait=second") + "\n",
        POD + "    args: [!!binary LS13YWl0PWhp]\n    image: !mine a\n",
        json_pod("a", "--wait=\U0001f600"),
    ],
)
def test_manifests_are_read_as_kubectl_reads_them(cli, text):
    expected = [spec["containers"][0]["args"][0] for spec in as_kubectl_reads(text)]
    _, output = cli("check", TARGET, write("m.yaml", text))
    assert ["--wait=" + value for value in re.findall('--wait: "(.*?)"', output)] == expected


def test_what_needs_quotes_is_what_kubectl_does_not_read_as_text(cli):
    rng = random.Random(0)
    pieces = [*"0011789_..+-", "e", "E", "0x", "0X", "0b", "0o", "F", "f" * 16]
    words = {"".join(rng.choices(pieces, k=rng.randint(1, 5))) for _ in range(3000)}
    words |= {"y", "N", "Off", "oFF", "TRUE", "tRUE", "1:30", "2030-01-31", "1e400"}
    # Go reads a sign after 0b, which nobody writes.
    words = sorted(word for word in words if word.strip("-.") and not re.search("0_*b_*[-+]", word))
    for start in range(0, len(words), 100):
        text = POD + "    args:\n" + "".join(f"    - {w}\n" for w in words[start : start + 100])
        values = as_kubectl_reads(text.replace("v1", "example.com/v1"))[0]["containers"][0]["args"]
        output = cli("check", TARGET, write("m.yaml", text), "--no-args")[1]
        found = [words[start + int(at)] for at in re.findall(r"args\[(\d+)\]: Kub", output)]
        pairs = zip(words[start:], values, strict=False)
        assert found == [word for word, value in pairs if not isinstance(value, str)]


CHART = app(
    None,
    {
        "key_style": "camel",
        "renamed": {"thread_count": "workers", "old_tls": "tls"},
        "removed": {"legacy_mode": "it is gone"},
    },
    ratio=(float, 0.5),
    wait=(timedelta, timedelta(seconds=1)),
    workers=(int, 4),
    tags=(tuple[str, ...], ()),
    limit=(int | None, 3),
    version=(Annotated[str, Flag(pattern="^(?!v)")], ""),
    tls=(settings("Tls", cert_file=(str, "")) | None, None),
)


def helm_template(*options, values):
    write("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}")
    write(
        "chart/templates/c.yaml", "kind: Settings\nconfig:{{ toYaml .Values.config | nindent 2 }}"
    )
    file = write("values.yaml", f"config: {values}")
    result = run(program("helm"), "template", "chart", "--values", file, *options)
    return result.returncode == 0 and re.sub("(?m)^  ", "", result.stdout.partition("config:")[2])


@pytest.mark.parametrize(
    ("values", "option", "setting", "value"),
    [
        ("{}", "--set=config.ratio=0.7", "ratio", 0.7),
        ("{}", "--set-string=config.workers=8", "workers", 8),
        ("{wait: 0}", "", "wait", timedelta(0)),
        ("{workers: null}", "", "workers", 4),
        ("{tags: }", "", "tags", ()),
        ("{tags: 'a,b'}", "", "tags", ("a", "b")),
        ("{limit: ''}", "", "limit", None),
        ("{threadCount: 2, legacyMode: {a: 1}, oldTls: {certFile: a}}", "", "workers", 2),
        ("{version: 1.30}", "", None, None),
        ("{threadCount: many}", "", None, None),
        ("{ratio: high}", "", None, None),
        ("{oldTls: {cretFile: a}}", "", None, None),
    ],
)
def test_helm_passes_what_the_loader_reads(cli, values, option, setting, value):
    write("chart/values.schema.json", "")
    cli("docs", f"{__name__}:CHART", "--under=config", "--output=chart/values.schema.json")
    rendered = helm_template(*option.split(), values=values)
    assert bool(rendered) == bool(setting)
    if setting:
        assert getattr(load(CHART, files={"c.yaml": rendered}).config, setting) == value


def test_old_keys_are_described_as_old():
    keys = json.loads(CHART.docs("schema"))["properties"]
    assert keys["threadCount"]["description"] == "Renamed; use workers."
    assert keys["legacyMode"]["description"] == "Removed, and ignored: it is gone"


def respelled(data, rng):
    """Write some of the values in another way. The loader reads some of those ways."""
    if rng.random() < 0.06:
        return rng.choice([None, "", " ", 0, 1, json.dumps(data), {}, []])
    if isinstance(data, dict):
        return {key: respelled(item, rng) for key, item in data.items()}
    if isinstance(data, list):
        items = [respelled(item, rng) for item in data]
        return rng.choice([items, items, ",".join(map(str, data)), *data[:1]])
    text = json.dumps(data).strip('"')
    return rng.choice([data, data, data, text, text.upper(), f" {text} "])


def in_style(data, style):
    if isinstance(data, list):
        return [in_style(item, style) for item in data]
    joint = {"'snake'": "my_f", "'camel'": "myF", "'kebab'": "my-f"}[style]
    is_table = isinstance(data, dict)
    return (
        {k.replace("my_f", joint): in_style(v, style) for k, v in data.items()}
        if is_table
        else data
    )


def as_text(data, path):
    """Put quotes around the number or the boolean at this path."""
    if not path:
        is_single = isinstance(data, int | float)
        parts = data.items() if isinstance(data, dict) else ()
        return json.dumps(data) if is_single else {k: as_text(v, ()) for k, v in parts} or data
    data[path[0]] = as_text(data[path[0]], path[1:])
    return data


def takes_any_text(schema):
    if "anyOf" in schema:
        return any(map(takes_any_text, schema["anyOf"]))
    is_base64 = "=?" in schema.get("pattern", "")
    return "string" in schema.get("type", ()) and (is_base64 or "pattern" not in schema)


def test_the_schema_accepts_what_helm_passes_on_and_the_loader_reads():
    cases, seen = {}, Counter()
    for seed in seeds(120):
        generated = Program(seed, post_inits=())
        with contextlib.suppress(DeclarationError):
            flags, style = generated.run().flags, generated.options["key_style"]
            for number in range(8):
                data = in_style(respelled(generated.data(), generated.rng), style)
                cases[f"c{seed}x{number}"] = generated, flags, data
    passed_on = yaml.safe_load(
        helm_template(values=json.dumps({k: c[2] for k, c in cases.items()}))
    )

    for name, (generated, flags, _) in cases.items():
        data = passed_on.get(name)
        try:
            load(flags, *generated.words, files={"c.yaml": yaml.safe_dump(data)})
        except ConfigError:
            continue
        validator = Draft7Validator(json.loads(flags.docs("schema")))
        errors = list(validator.iter_errors(data or {}))
        seen["refused" if errors else "accepted"] += 1
        # The one exception is a number or a boolean where text is declared. It needs quotes.
        for error in errors:
            assert takes_any_text(error.schema), (generated.source(), data, error)
            data = as_text(data, list(error.absolute_path))
        assert validator.is_valid(data or {}), (generated.source(), data, errors)
    assert seen["accepted"] > 400 and seen["refused"] < seen["accepted"] / 10, seen
