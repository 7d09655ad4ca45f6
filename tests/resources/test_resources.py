"""`Resource`, without a server."""

import sys
from collections import UserDict
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import attrs
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import EXAMPLES, settings, write

from flagkit import ConfigError, DeclarationError, Flag, Quantity, Resource, Secret, Selector


@attrs.frozen
class Pool:
    name: str
    max_count: Annotated[int, Flag(min=1)] = 3


@attrs.frozen
class Tls:
    port: int = 443


@attrs.frozen
class Spec:
    pools: tuple[Pool, ...] = ()
    tls: Tls | None = None
    wait: timedelta | None = timedelta(seconds=5)
    mode: Literal["on", "off"] = "on"
    folder: Path | None = None
    url: str = attrs.field(default="", repr=False)
    selector: Selector | None = None
    extra: dict[str, Any] = attrs.Factory(dict)


@attrs.frozen
class Status:
    message: str | None = None


THINGS = Resource(Spec, "example.com/v1", "Thing", status=Status)


def refused(data, **options):
    with pytest.raises(ConfigError) as caught:
        THINGS.read(data, **options)
    return [str(problem) for problem in caught.value.problems]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({}, Spec()),
        (UserDict(pools=[UserDict(name="a", maxCount=2)]), Spec(pools=(Pool("a", 2),))),
        ({"pools": [{"name": "a", "max_count": 2, "new": 1}]}, Spec(pools=(Pool("a"),))),
        ({"tls": {}, "wait": None}, Spec(tls=Tls(), wait=None)),
        (
            {"folder": "~/$PWD/a", "url": "<no value>\n"},
            Spec(folder=Path("~/$PWD/a"), url="<no value>\n"),
        ),
        ({"extra": {"a": "1", "b": None}}, Spec(extra={"a": "1", "b": None})),
    ],
)
def test_read(data, expected):
    assert THINGS.read(data) == expected
    assert THINGS.read(THINGS.write(expected), strict=True) == expected


def test_every_problem_has_its_path():
    assert refused({"pools": [{"name": "a", "maxCount": 0}, {}], "wait": "30"}) == [
        'spec.pools[0].maxCount: "0" is too low; the minimum is 1',
        "spec.pools[1].name: required, but not set",
        'spec.wait: "30" has no unit; write 30s',
    ]


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        ({"pols": []}, 'spec: unknown key "pols"; did you mean "pools"?'),
        ({"Pools": [], "pools": []}, 'spec: unknown key "Pools"; write "pools"'),
        (
            {"tls": {"port": "1"}},
            "spec.tls.port: the API server takes no string here; write it without quotes",
        ),
        ({"folder": 1.5}, "spec.folder: the API server takes no number here; put it in quotes"),
        ({"mode": "ON"}, "spec.mode: the API server takes only on or off"),
        (
            {"selector": "a=b"},
            "spec.selector: the API server takes no string here; write it as a table",
        ),
        ({"pools": "[]"}, "spec.pools: expected list of Pool, but found a single value"),
    ],
)
def test_what_only_a_strict_read_refuses(data, problem):
    assert isinstance(THINGS.read(data), Spec)
    assert refused(data, strict=True) == [problem]


def nested(depth):
    data = {}
    for _ in range(depth):
        data = {"extra": data}
    return data


@pytest.mark.parametrize(
    ("make", "clue"),
    [
        (lambda: nested(64), "deeper than the limit of 64"),
        (lambda: nested(100_000), "deeper than the limit of 64"),
        (lambda: {"extra": {"a": [[0] * 1000] * 10**6}}, "limit of 500,000 values"),
        (lambda: {"url": "a" * 5 * 2**20}, "limit of 4 MiB"),
        (lambda: {"tls": {"port": 10**5000}}, "longer than the limit"),
        (lambda: {"url": b"a"}, "not JSON data"),
        (lambda: None, "found null"),
    ],
)
def test_limits(make, clue):
    [problem] = refused(make())
    assert problem.startswith("spec: ") and clue in problem


OPENED = []
sys.addaudithook(
    lambda event, args: (
        OPENED and event in ("open", "os.scandir", "os.listdir") and OPENED.append(str(args[0]))
    )
)
KEYS = st.sampled_from([*(f.name for f in attrs.fields(Spec)), "urlFile", "url_file", "config"])
PATHS = st.sampled_from(["planted", "~/planted", "$PWD/planted", "/planted", "${PLANTED}", "~root"])


@given(
    data=st.dictionaries(
        KEYS, st.recursive(PATHS, lambda s: st.lists(s) | st.dictionaries(KEYS, s))
    ),
    strict=st.booleans(),
)
def test_no_spec_makes_read_open_a_file(data, strict):
    write("planted", "canary")
    OPENED[:] = ["started.py"]
    try:
        result = THINGS.write(THINGS.read(data, strict=strict))
    except ConfigError as error:
        result = error
    finally:
        opened, OPENED[:] = OPENED[:], []
    # Python itself opens the modules that a message needs.
    assert [
        path
        for path in opened
        if not (
            path.endswith((".py", ".pyc"))
            or ".pyc." in path
            or Path(path, "__init__.py").exists()
            or path in sys.path
        )
    ] == []
    assert "canary" not in repr(result) and str(Path.home()) + "/" not in repr(result)


@pytest.mark.parametrize(
    "hint",
    [
        Secret,
        list[Secret],
        ZoneInfo | int,
        dict[ZoneInfo, int],
        Annotated[list[Path], Flag(exists=True)],
    ],
)
def test_a_field_that_would_touch_the_disk_is_refused(hint):
    with pytest.raises(DeclarationError, match=r"Inner\.x: "):
        Resource(settings(items=list[settings("Inner", x=hint)]), "example.com/v1", "Thing")


@pytest.mark.parametrize(
    "names",
    [
        {"api_version": "v1"},
        {"api_version": "apps/v1"},
        {"kind": "My Thing"},
        {"plural": "Things"},
        {"short_names": "th"},
        {"scope": "cluster"},
        {"status": dict},
    ],
)
def test_names_that_the_server_would_refuse(names):
    with pytest.raises(DeclarationError):
        Resource(Spec, **{"api_version": "example.com/v1", "kind": "Thing", **names})


@pytest.mark.parametrize(
    ("kind", "plural"), [("Policy", "policies"), ("Gateway", "gateways"), ("Ingress", "ingresses")]
)
def test_plurals(kind, plural):
    definition = yaml.safe_load(Resource(Spec, "example.com/v1", kind).docs("crd"))
    assert definition["metadata"]["name"] == f"{plural}.example.com"


def test_write():
    spec = Spec(url="db://u:pw@h", selector=Selector.parse("a=1,b!=2"), wait=None)
    assert THINGS.write(spec) == {
        "pools": [],
        "wait": None,
        "mode": "on",
        "url": "db://u:pw@h",
        "selector": {
            "matchLabels": {"a": "1"},
            "matchExpressions": [{"key": "b", "operator": "NotIn", "values": ["2"]}],
        },
        "extra": {},
    }
    assert THINGS.write(Status()) == {"message": None}
    with pytest.raises(ConfigError, match=r"spec\.selector: cannot be written"):
        THINGS.write(Spec(selector=Selector.parse("a>1")))
    with pytest.raises(TypeError, match="takes a Spec or a Status, not a Pool"):
        THINGS.write(Pool("a"))


def test_the_crd_holds_no_private_default():
    spec = settings(a=(str, attrs.field(default="canary", repr=False)), b=(str, "db://u:canary@h"))
    holder = Resource(settings("Outer", items=(list[spec], [spec()])), "example.com/v1", "Thing")
    assert all("canary" not in holder.docs(format) for format in ("crd", "markdown", "snapshot"))


SIZES = Resource(
    settings(sizes=list[Annotated[Quantity, Flag(max="1Gi")]]), "example.com/v1", "Thing"
)


def test_the_command_writes_and_checks_the_crd(cli):
    target = f"{__name__}:SIZES"
    status, output = cli("docs", target, "--output=crd.yaml")
    assert (status, "notice: " in output, "max_length" in output) == (0, True, True)
    assert Path("crd.yaml").read_text() == SIZES.docs("crd")
    assert cli("docs", f"{__name__}:THINGS", "--format=crd", "--output=crd.yaml", "--check")[0] == 1
    assert cli("docs", target, "--format=man")[0] == 2
    assert cli("docs", f"{EXAMPLES}/broker.py:flags", "--format=crd")[0] == 2


def test_the_command_compares_resources(cli):
    assert cli("diff", f"{__name__}:SIZES", f"{__name__}:SIZES") == (0, "")
    globals()["OLD"] = Resource(settings(max_count=(int, 1)), "example.com/v1", "A")
    globals()["NEW"] = Resource(settings(maxcount=(int, 1)), "example.com/v2", "A", status=Status)
    status, output = cli("diff", f"{__name__}:OLD", f"{__name__}:NEW")
    assert (status, output.splitlines()[:2]) == (
        1,
        [
            "breaking: spec.max_count: no longer accepts the key maxCount",
            "breaking: version: was v1, and is now v2",
        ],
    )
    assert "compatible: status: added" in output
    assert cli("diff", f"{__name__}:THINGS", f"{EXAMPLES}/broker.py:flags")[0] == 2


@pytest.mark.parametrize(
    ("body", "status", "clue"),
    [
        ("spec: {wait: 1m}", 0, "Thing/a: ok"),
        ("", 0, "ok"),
        (
            "spec:\n  mode: off",
            1,
            "m.yaml:5: spec.mode: the API server takes no boolean here; put it in quotes",
        ),
        ("spec: {wiat: 1m}", 1, 'did you mean "wait"?'),
        ("spec: {on: 1}", 1, 'unknown key "true"'),
        ("sepc: {}", 1, 'unknown key "sepc"; did you mean "spec"?'),
        ("apiVersion: example.com/v2", 1, "serves only v1"),
        ("apiVersion: other.com/v1", 2, "no Thing of example.com"),
    ],
)
def test_the_command_checks_resources(cli, body, status, clue):
    file = write(
        "m.yaml", f"apiVersion: example.com/v1\nkind: Thing\nmetadata: {{name: a}}\n{body}"
    )
    result = cli("check", f"{__name__}:THINGS", file)
    assert (result[0], clue in result[1]) == (status, True), result
