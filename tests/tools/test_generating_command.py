"""`flagkit docs`: which files it writes over, and what it keeps of the machine out of them."""

import json
import os
import sys
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from support import EXAMPLES, flagkit, python, run, write

from flagkit.tools.main import main

VELA = f"{EXAMPLES}/vela_core.py:flags"
POOLS = f"{EXAMPLES}/node_pools.py:flags"


@pytest.fixture
def docs(capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])

    def call(output, *options, target=VELA):
        status = main(["docs", target, f"--output={output}", *options])
        call.error = capsys.readouterr().err
        return status

    return call


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("values.yaml", "replicas: 2\n", []),
        ("README.md", "# Mine\n", ["--format=yaml"]),
        ("README.md", "<!-- flagkit:start -->\n<!-- flagkit:end -->\nMine", ["--format=toml"]),
        ("README.md", "```\n<!-- flagkit:start -->\nAn example\n<!-- flagkit:end -->\n```\n", []),
        ("README.md", "    <!-- flagkit:start -->\n    Mine\n    <!-- flagkit:end -->\n", []),
        ("values.schema.json", '{"required": ["image"]}', []),
        ("values.yaml", "replicas: 2\n", ["--under=config", "--format=schema"]),
        ("values.schema.json", '{"properties": []}', ["--under=config"]),
        ("app.1", b"\xff\xfe", []),
    ],
)
def test_a_file_with_other_text_is_refused_unless_forced(docs, name, text, options):
    before = Path(write(name, text)).read_bytes()
    assert (docs(name, *options), "--force" in docs.error) == (2, True)
    assert (Path(name).read_bytes(), os.listdir()) == (before, [name])
    assert docs(name, *options, "--force") == docs(name, *options, "--check") == 0


@pytest.mark.parametrize("name", ["s.yaml", "s.toml", "s.json", "s.1"])
def test_a_whole_file_is_replaced_until_it_is_edited(docs, name):
    assert docs(name, target=POOLS) == 0
    write(name, "\ufeff" + Path(name).read_text().replace("\n", "\r\n"))  # As Windows may save it.
    assert (docs(name, "--check"), docs(name), docs(name, "--check")) == (1, 0, 0)
    edited = Path(name).read_text().replace("50", "51")
    write(name, edited)
    assert (docs(name), Path(name).read_text()) == (2, edited)


def test_new_markdown_gets_its_markers(docs):
    assert docs("s.md", target=POOLS) == 0
    write("s.md", f"Above\n{Path('s.md').read_text()}\n## Mine\n")
    assert docs("s.md") == 0
    text = Path("s.md").read_text()
    assert text.startswith("Above\n") and text.endswith("\n## Mine\n")
    assert "--revision-limit" in text and "--pod-cidr" not in text


@pytest.mark.parametrize(
    "before",
    [
        '{\n\t"properties": {\n\t\t"ratio": {"maximum": 1.50}, "app": {"required": ["a"]}}\n}',
        '{"properties": {"ratio": {"maximum": 1.50}, "app": {"properties": {"config": {"a": 1}}}}}',
        '{"properties": {"ratio": {"maximum": 1.50}, "app": {"properties": {\n}}}}',
        '{"allOf": [{"properties": {"ratio": {"maximum": 1.50}}}]}\n',
    ],
)
def test_under_writes_only_its_own_key(docs, before):
    write("v.json", before)
    assert (
        docs("v.json", "--under=app.config") == docs("v.json", "--under=app.config", "--check") == 0
    )
    text = Path("v.json").read_text()
    assert '"ratio": {"maximum": 1.50}' in text
    assert ('"required": ["a"]' in text) == ('"required"' in before)
    is_valid = Draft7Validator(json.loads(text)).is_valid
    assert is_valid({"app": {"a": 1, "config": {"revision_limit": 1}}})
    assert not is_valid({"app": {"a": 1, "config": {"revision_limit": -1}}})
    assert not is_valid({"ratio": 2})


def test_under_adds_nested_keys_beside_other_properties(docs):
    write("v.json", '{"properties": {"ratio": {}}}')
    assert docs("v.json", "--under=app.config") == 0
    schema = json.loads(Path("v.json").read_text())
    Draft7Validator.check_schema(schema)
    assert schema["properties"]["app"]["type"] == "object"
    assert list(schema["properties"]["app"]["properties"]) == ["config"]


@pytest.mark.parametrize("path", ["/dev/stdout", "/dev/fd/1", "link"])
def test_standard_output_is_added_to(path):
    Path("link").symlink_to("/dev/stdout")
    write("log", "earlier\n")
    run("sh", "-c", f"flagkit docs {VELA} --output {path} >> log", check=True)
    assert Path("log").read_text().startswith("earlier\n## vela-core\n")


def test_a_symlink_is_followed_and_a_loop_is_refused(docs):
    Path("s.md").symlink_to("real.md")
    assert (docs("s.md"), Path("s.md").is_symlink(), Path("real.md").exists()) == (0, True, True)
    Path("loop.md").symlink_to("loop.md")
    assert (docs("loop.md"), docs.error.count("\n")) == (2, 1)


PROGRAM = """
import functools, os
from datetime import timedelta
from pathlib import Path
import attrs
from flagkit import FlagSet, Quantity

class Settings:
    @staticmethod
    def parse():
        return os.getenv("TOKEN", "")

def reads_a_variable(text):
    return text or os.getenv("TOKEN", "")

@attrs.frozen
class Inner:
    user: str = attrs.field(default="", converter=reads_a_variable)
    host: str = attrs.Factory(lambda: os.getenv("TOKEN", ""))

@attrs.frozen
class Derived:
    key: str = ""
    def __attrs_post_init__(self):
        object.__setattr__(self, "key", reads_a_variable(self.key) or "none")

@attrs.frozen
class Args:
    a: dict[str, str] = attrs.Factory(os.environ.copy)
    b: dict[str, str] = attrs.Factory(functools.partial(dict, os.environ))
    c: str = attrs.field(default="", converter=reads_a_variable)
    d: str = attrs.Factory(lambda: Settings.parse())
    e: dict[str, str] = attrs.Factory(lambda env=os.environ: dict(env))
    f: tuple[Inner, ...] = (Inner(),)
    g: Inner = Inner()
    h: Derived = Derived()
    literal: list[str] = attrs.Factory(lambda: ["a"])
    waits: list[timedelta] = attrs.Factory(lambda: [timedelta(seconds=5)])
    size: Quantity = attrs.field(default="1Gi", converter=Quantity.parse)

flags = FlagSet(Args, "app")
"""


def test_only_a_default_that_is_surely_constant_is_shown():
    write("app.py", PROGRAM)
    shown = 'print(*map(app.flags.docs, ["markdown", "schema", "toml"])); app.flags.parse(["-h"])'
    text = python("-c", f"import app; {shown}", env={"TOKEN": "canary"}, check=True).stdout
    assert "canary" not in text
    defaults = [
        line.split("default: ")[1].partition(")")[0]
        for line in text.split("\n")
        if "(default: " in line
    ]
    assert (
        defaults[-12:] == ["computed at start"] * 6 + ["a", "5s", "1Gi"] + ["computed at start"] * 3
    )


AT_IMPORT = """
import os, attrs
from flagkit import FlagSet

@attrs.frozen
class Args:
    token: str = os.getenv("TOKEN", "")
    region: str = os.environ["REGION"]
    kubeconfig: str = attrs.field(
        factory=lambda: os.getenv("KUBECONFIG", ""), validator=attrs.validators.min_len(1)
    )

flags = FlagSet(Args, "app")
"""


def test_the_command_sees_none_of_the_machines_variables():
    target = write("app.py", AT_IMPORT) + ":flags"
    machine = {"TOKEN": "canary", "REGION": "canary", "KUBECONFIG": "canary"}
    assert "pass --import-env NAME=VALUE" in flagkit("docs", target, env=machine).stderr
    text = flagkit("docs", target, "--import-env", "REGION=east", env=machine, check=True).stdout
    assert "`east`" in text and "canary" not in text

    def check(*env):
        pod = json.dumps({"kind": "Pod", "spec": {"containers": [{"name": "app", "env": env}]}})
        return flagkit(
            "check", target, "-", "--import-env=REGION=a", input=pod, env=machine
        ).returncode

    assert (check(), check({"name": "KUBECONFIG", "value": "/etc/kube"})) == (1, 0)


def test_diff_says_how_to_give_it_standard_input():
    assert "write /dev/stdin" in flagkit("diff", "-", VELA).stderr
    snapshot = flagkit("docs", VELA, "--format=snapshot").stdout
    assert flagkit("diff", "/dev/stdin", VELA, input=snapshot).returncode == 0


MEDDLING = [
    "atexit.register(print, 'noise')",
    "threading.Thread(target=lambda: (threading.main_thread().join(), print('noise'))).start()",
    "sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print('noise', flush=True)",
    "sys.stdout = codecs.getwriter('utf8')(sys.stdout.detach()); print('noise', flush=True)",
    "os.chdir('/'); print('noise')",
]


@pytest.mark.parametrize("line", MEDDLING)
def test_what_the_program_does_to_its_process_does_not_spoil_the_output(line):
    source = Path(f"{EXAMPLES}/vela_core.py").read_text()
    file = write("noisy.py", f"{source}\nimport atexit, codecs, io, os, sys, threading\n{line}\n")
    write("pod.json", json.dumps({"kind": "Pod", "spec": {"containers": [{"name": "vela-core"}]}}))
    result = flagkit("check", f"{file}:flags", "pod.json", "--format=json")
    assert (result.returncode, result.stderr) == (0, "noise\n")
    assert json.loads(result.stdout)["findings"] == []
