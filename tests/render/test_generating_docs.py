"""Generated references, read back by the programs that they are for."""

import json
import os
import re
import socket
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

import attrs
import pytest
from jsonschema import Draft7Validator
from markdown_it import MarkdownIt
from support import EXAMPLES, app, flagkit, load, program, python, run, write

from flagkit import FeatureGates, Flag, FlagSet, Gate, IntOrPercent, Quantity, Secret

AWKWARD = (
    "a | b <tag> 100% \"q\" 'r' `s` *t* _u_ \\fB &amp; é\n.SH dot\n'quote\n# x = 1\n[y](z) \\|"
)
FLAT = " ".join(AWKWARD.replace("`s`", "s").split())


class Gates(FeatureGates):
    Fast = Gate("alpha", help=AWKWARD)
    Done = Gate("ga", default=True, locked=True)


@attrs.frozen
class Pool:
    name: Annotated[str, Flag("Its name.")]
    password: Secret
    size: int = 1


@attrs.frozen
class Tls:
    cert: Path
    verify: bool = True


@attrs.frozen
class Leader:
    lease_duration: timedelta = timedelta(seconds=15)


@attrs.frozen
class Args:
    """1. Reconcile things."""

    awkward: Annotated[str, Flag(AWKWARD)] = "a|`b\\|\n"
    max_workers: Annotated[int, Flag(short="w", min=1, max=9)] = 4
    """Reconciles at once."""
    version: str = "1.30"
    mode: Literal["off", "on"] = "off"
    image: str | None = None
    memory: Quantity = Quantity.parse("1Gi")
    surge: IntOrPercent = IntOrPercent.parse("25%")
    cert_dir: Path = Path("certs")
    host: str = attrs.Factory(socket.gethostname)
    namespaces: list[str] = attrs.Factory(lambda: ["default"])
    extra: Annotated[dict[str, Any], Flag(merge=True)] = attrs.Factory(lambda: {"a.b": {"c": [1]}})
    old: Annotated[int, Flag(deprecated="it does nothing")] = 0
    trace: Annotated[bool, Flag(hidden=True)] = False
    token: Secret | None = None
    gates: Gates = Gates(Fast=True)
    pools: tuple[Pool, ...] = ()
    leader: Annotated[Leader, Flag(AWKWARD)] = Leader(timedelta(seconds=20))
    tls: Tls | None = None


FLAGS = FlagSet(
    Args, "app", key_style="camel", renamed={"threads": "max_workers"}, removed={"gone": AWKWARD}
)


OUR_TAGS = r'<a id="[\w-]+">|</a>|</?code>'


def entries(markdown):
    """Return the text of the blocks under each heading, as a reader sees it."""
    found, is_heading = {}, False
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown):
        assert token.type not in ("html_block", "code_block", "ordered_list_open")
        if token.type == "inline":
            parts = [part for part in token.children if not re.fullmatch(OUR_TAGS, part.content)]
            kinds = {part.type.removesuffix("_open").removesuffix("_close") for part in parts}
            assert kinds <= {"text", "code_inline", "strong", "link"}
            text = "".join(part.content for part in parts)
            if is_heading:
                blocks = found[text] = []
            else:
                blocks.append(text)
        is_heading = token.type == "heading_open"
    return found


def test_markdown():
    text = FLAGS.docs("markdown")
    under = entries(text)
    assert under["--awkward"] == [
        FLAT,
        "string · default a|`b\\|\\n · variable APP_AWKWARD · key awkward",
    ]
    assert under["--max-workers, -w"] == [
        "Reconciles at once.",
        "int · default 4 · 1 to 9 · variable APP_MAX_WORKERS · key maxWorkers",
    ]
    assert under["--mode"][0].startswith("off or on · default off ·")
    assert under["--image"] == ["string · variable APP_IMAGE · key image"]
    assert under["--leader-lease-duration"][0].endswith("key leader.leaseDuration")
    assert [
        under[flag][0].split(" · ")[1] for flag in ("--host", "--namespaces", "--tls-cert")
    ] == [
        "default computed at start",
        "default default",
        "required if tls is used",
    ]
    assert under["--old"][0] == "Deprecated: it does nothing."
    assert under["name"] == ["Its name.", "string · required"]
    assert under["--gates"][-8:-4] == ["Fast", "alpha", "true", FLAT]
    assert under["Renamed"] == ["threads (--threads, APP_THREADS) is now max_workers."]
    assert under["Removed"] == [f"gone (--gone, APP_GONE): {FLAT}"]
    assert "trace" not in text


def test_man_page():
    page = write("app.1", FLAGS.docs("man"))
    assert run(program("mandoc"), "-T", "lint", page).stdout == ""
    shown = re.sub(".\b", "", run("mandoc", "-T", "utf8", "-O", "width=300", page).stdout)
    assert " ".join(shown.split()).replace("`s`", "s").count(FLAT) == 4
    assert re.findall(r"(?m)^[A-Z][A-Z ]+$", shown) == [
        *("NAME", "SYNOPSIS", "DESCRIPTION", "OPTIONS", "ENVIRONMENT", "FILES"),
        *("EXIT STATUS", "HISTORY"),
    ]


@pytest.mark.parametrize(
    "example", [*sorted(EXAMPLES.glob("*.py")), EXAMPLES / "revision_pruner/settings.py"], ids=str
)
def test_each_examples_man_page(example):
    flagkit("docs", f"{example}:flags", "--output", "page.1", check=True)
    result = run(program("mandoc"), "-T", "lint", "page.1")
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize("format", ["toml", "yaml"])
def test_a_sample_loads_as_the_defaults(format):
    sample = FLAGS.docs(format)
    for text, set_by_file in (sample, 0), (re.sub(r"(?m)^( *)# ", r"\1", sample), 12):
        loaded = load(FLAGS, files={f"etc/c.{format}": text})
        assert (loaded.config, loaded.warnings) == (Args(), [])
        assert sum(origin.kind == "file" for origin in loaded.origins.values()) >= set_by_file


@pytest.mark.parametrize(
    ("data", "is_valid"),
    [
        ({}, True),
        ({"$schema": "app.schema.json"}, True),
        ({"mode": False, "image": None, "memory": 0.5, "surge": 3, "tls": {}}, True),
        ({"pools": [{"name": "a"}], "tokenFile": "pw", "extra": {"a": None}}, True),
        ({"maxWorkres": 1}, False),
        ({"maxWorkers": 10}, False),
        ({"leader": {"leaseDuration": "30"}}, False),
        ({"version": 1.3}, False),
        ({"memory": "1GB"}, False),
        ({"surge": "-1%"}, False),
        ({"pools": [{}]}, False),
        ({"gates": {"Done": False}}, False),
        ({"gates": {"Fsat": True}}, False),
    ],
)
def test_schema(data, is_valid):
    schema = json.loads(FLAGS.docs("schema"))
    Draft7Validator.check_schema(schema)
    assert schema["properties"]["awkward"]["description"] == AWKWARD
    assert Draft7Validator(schema).is_valid(data) == is_valid


@pytest.mark.parametrize(
    ("values", "status"),
    [
        (
            '{maxWorkers: 2, version: "1.30", mode: off, memory: 1Gi, leader: {leaseDuration: 1m}}',
            0,
        ),
        ("{maxWorkres: 2}", 1),
        ("{maxWorkers: 10}", 1),
        ("{leader: {leaseDuration: 30}}", 1),
        ("{version: 1.30}", 1),
    ],
)
def test_helm_lint(values, status):
    write("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}")
    write("chart/templates/NOTES.txt", "{{ .Values.replicas }}")
    write("chart/values.yaml", f"replicas: 2\nglobal: {{a: 1}}\napp: {values}")
    arguments = "--under=app", "--output=chart/values.schema.json"
    flagkit("docs", f"{__file__}:FLAGS", *arguments, check=True)
    result = run(program("helm"), "lint", "chart")
    assert (result.returncode, "/app" in result.stdout + result.stderr) == (status, bool(status))


MACHINE_BOUND = """
import os, uuid
from pathlib import Path
import attrs
from flagkit import FlagSet

@attrs.frozen
class Kube:
    config: Path = attrs.Factory(lambda: Path.home() / ".kube/config")
    user: str = attrs.Factory(lambda: os.environ["USER"])
    identity: str = attrs.Factory(lambda: str(uuid.uuid4()))

@attrs.frozen
class Args:
    cache: Path = Path.home() / ".cache"
    state: Path = Path("/var/lib/app/state")
    names: frozenset[str] = frozenset("abcdef")
    kube: Kube = Kube()

flags = FlagSet(Args, "app", optional_files=[Path.home() / "app.toml"])
if __name__ == "__main__":
    print(*map(flags.docs, ["markdown", "man", "schema", "toml", "yaml"]))
"""


def test_the_same_bytes_on_any_machine():
    write("app.py", MACHINE_BOUND)
    machines = [
        {"HOME": home, "COLUMNS": f"{n}0", "USER": f"u{n}", "APP_STATE": f"{n}"}
        for n, home in enumerate(["/home/a", "/var/lib/app", "/"], start=3)
    ]
    [text] = {python("app.py", env=env, check=True).stdout for env in machines}
    assert "`~/.cache`" in text
    assert "`/var/lib/app/state`" in text


def test_docs_need_the_source_but_help_does_not():
    result = python("-c", MACHINE_BOUND, env={"USER": "u"})
    assert "Args" in result.stderr
    assert "its help is in the source, which is missing" in result.stderr
    helping = MACHINE_BOUND.replace("print(", "flags.parse(['-h']); print(")
    assert "--cache <path>" in python("-c", helping, env={"USER": "u"}, check=True).stdout


VELA = f"{EXAMPLES}/vela_core.py:flags"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markers_and_check(newline):
    before = "# Mine\n\n[flagkit:start]: #\nstale\n[flagkit:end]: #\n\nAlso mine"
    file = Path(write("README.md", before.replace("\n", newline)))
    stale = flagkit("docs", VELA, "--output", file, "--check")
    assert (stale.returncode, "\n-stale\n" in stale.stdout, file.read_text()) == (1, True, before)
    assert flagkit("docs", VELA, "--output", file).returncode == 0
    reference = flagkit("docs", VELA).stdout
    after = before.replace("stale\n", f"\n{reference}\n").replace("\n", newline)
    assert file.read_bytes().decode() == after
    assert flagkit("docs", VELA, "--output", file, "--check").returncode == 0


def test_a_whole_file():
    def docs(*more):
        return flagkit("docs", VELA, "--output=out.md", *more).returncode

    assert [docs("--check"), docs(), docs("--check")] == [1, 0, 0]
    write("out.md", Path("out.md").read_text().replace("50", "51"))
    assert [docs("--check"), docs(), docs("--check")] == [1, 0, 0]


def test_a_module_in_the_current_folder():
    write("pkg/app.py", "print('noise')\n" + (EXAMPLES / "vela_core.py").read_text())
    assert run("flagkit", "docs", "pkg.app:flags").stdout.startswith("## vela-core\n")


@pytest.mark.parametrize(
    ("arguments", "text", "clue"),
    [
        (["vela_core"], "", "package.module:name"),
        (["absent:flags"], "", "cannot import absent"),
        (["absent.py:flags"], "", "cannot import absent.py"),
        ([f"{EXAMPLES}/vela_core.py:Args"], "", "did you mean flags?"),
        ([VELA], "My own text\n", "needs one line"),
        ([VELA], "<!-- flagkit:start -->\n", "needs one line"),
        ([VELA], "<!-- flagkit:end -->\n<!-- flagkit:start -->\n", "needs one line"),
        ([VELA, "--under=a"], "", "--format schema"),
        ([VELA, "--output=out.md/below.md"], "", "cannot use"),
        ([VELA, "--format=pdf"], "", "invalid choice"),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(arguments, text, clue):
    result = flagkit("docs", "--format=markdown", "--output", write("out.md", text), *arguments)
    assert (result.returncode, result.stderr.count("\n"), clue in result.stderr) == (2, 1, True)
    assert (Path("out.md").read_text(), os.listdir()) == (text, ["out.md"])


@pytest.mark.parametrize("format", ["toml", "yaml", "markdown", "man", "schema"])
def test_optional_gates(format):
    assert "Fast" in app(gates=(Gates | None, None)).docs(format)
