"""`flagkit diff`: each kind of change, and snapshots."""

import copy
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import EXAMPLES, ROOT, places, write

HEAD = """
import enum, os
from datetime import timedelta
from pathlib import Path
from typing import Annotated as A, Any, Literal as L
import attrs
from flagkit import *
from flagkit import Flag as F

def C(name, **fields):
    made = {}
    for key, spec in fields.items():
        hint, default = spec if isinstance(spec, tuple) else (spec, attrs.NOTHING)
        is_field = type(default) is type(attrs.field())
        made[key] = default if is_field else attrs.field(default=default)
        made[key].type = hint
    return attrs.make_class(name, made, frozen=True, kw_only=True)

def G(**gates):
    return type("Gates", (FeatureGates,), gates)

def app(options={}, **fields):
    return FlagSet(C("Args", **fields), "app", **options)

Serve, Hook = C("Serve", port=(int, 1)), C("Hook", cert=(str, ""))
def own(name):
    methods = {"parse": classmethod(lambda cls, text: cls()), "__str__": lambda self: "x"}
    return type(name, (), methods)

def many(count):
    return C("Many", **{f"{chr(97 + at)}x": (int, at) for at in range(count)})

Aws, Gcp = C("Aws", kind=L["aws"], zone=(str, "")), C("Gcp", kind=L["gcp"])
"""


@pytest.fixture
def diff(cli):
    """Each release is the arguments of `app`. The old one goes through a snapshot."""

    def run(old, new, *options):
        targets = [
            write(f"{n}/s.py", f"{HEAD}flags = app({a})") + ":flags"
            for n, a in enumerate([old, new])
        ]
        assert cli("docs", targets[0], "--output=s.snapshot.json") == (0, "")
        result = cli("diff", "s.snapshot.json", targets[1], *options)
        assert result == cli("diff", *targets, *options)
        return result

    return run


def commands(hint, default="attrs.NOTHING"):
    return f"c=(A[{hint}, F(command=True)], {default})"


def gate(text):
    return f"g=G(X=Gate({text}))"


RIVALS = "a=(A[bool, F(exclusive='g')], False), b=(A[bool, F(exclusive='g')], False)"
TLS = "tls=(C('Tls', a=(int, 1){}) | None, None)"
AMBIGUOUS = "may now be refused, as the word could be the flag's value or a command"
IGNORED = "compatible: mode: removed, and ignored"

CHANGES = [
    # Names
    ("x=(int, 1)", "", "breaking: x: no longer accepts --x, APP_X or the key x"),
    ("x=(A[int, F(short='n')], 1)", "x=(int, 1)", "breaking: x: no longer accepts -n"),
    ("x=(int, 1)", "x=(A[int, F(short='n')], 1)", "compatible: x: now accepts -n"),
    ("x=(int, 1)", "x=(A[int, F(env=False)], 1)", "breaking: x: no longer accepts APP_X"),
    (
        "zone=(int, 1)",
        "zones=(int, 1)",
        "breaking: zone: no longer accepts --zone, APP_ZONE or the key zone; if it was renamed, "
        'add renamed={"zone": "zones"}\ncompatible: zones: added, with the default 1',
    ),
    (
        "x=(int, 1)",
        "s=C('S', x=(int, 1))",
        "breaking: x: no longer accepts --x, APP_X or the key x; "
        'if it was renamed, add renamed={"x": "s.x"}\ncompatible: s.x: added, with the default 1',
    ),
    (
        "zap_sample=(bool, False)",
        "enable_leader_election=(bool, False)",
        "breaking: zap_sample: no longer accepts --zap-sample, APP_ZAP_SAMPLE or the key zap_sample"
        "\ncompatible: enable_leader_election: added, with the default false",
    ),
    (
        "old=many(20)",
        "new=many(20)",
        "breaking: old: no longer accepts --old-*, APP_OLD_* or old.*; "
        'if it was renamed, add renamed={"old": "new"}',
    ),
    (
        "old=C('Outer', inner=many(3))",
        "new=C('Outer', inner=many(4))",
        "breaking: old: no longer accepts --old-inner-*, APP_OLD_INNER_* or old.inner.*; "
        'if it was renamed, add renamed={"old": "new"}\n'
        "compatible: new.inner.dx: added, with the default 3",
    ),
    (
        "old=many(20)",
        "{'renamed': {'old': 'new'}}, new=many(20)",
        "compatible: old: renamed to new; the old names work, with a warning",
    ),
    (
        "user=(A[str, F(env='OLD_USER')], '')",
        "{'renamed': {'OLD_USER': 'user'}}, user=(A[str, F(env='USER_NAME')], '')",
        "compatible: user: now accepts USER_NAME\n"
        "compatible: user: still accepts OLD_USER, with a warning",
    ),
    (
        "x=(A[int, F(short='n')], 1)",
        "{'removed': {'x': 'why', '-n': 'why'}}",
        "compatible: x: removed, and ignored: why",
    ),
    (
        "x=(A[int, F(env='OLD_X')], 1)",
        "{'removed': {'OLD_X': 'why'}}, x=(A[int, F(env=False)], 1)",
        "changed: x: OLD_X is now ignored",
    ),
    (
        "a=C('A', x=(int, 1), y=(int, 1))",
        "{'renamed': {'a.x': 'x'}}, a=C('A', y=(int, 1)), x=(int, 1)",
        "compatible: a.x: renamed to x; the old names work, with a warning",
    ),
    (
        "a=C('A', y=(int, 1)), x=(int, 1)",
        "{'renamed': {'x': 'a.x'}}, a=C('A', x=(int, 1), y=(int, 1))",
        "changed: a: null for it, in a later file, now resets x\n"
        "compatible: x: renamed to a.x; the old names work, with a warning",
    ),
    # A removed flag before the word of a command
    (
        "mode=(str, ''), " + commands("Serve | Hook", "Serve()"),
        "{'removed': {'mode': ''}}, " + commands("Serve | Hook", "Serve()"),
        f"breaking: mode: --mode hook or --mode serve {AMBIGUOUS}\n{IGNORED}",
    ),
    (
        "mode=(bool, False), " + commands("Hook", "Hook()"),
        "{'removed': {'mode': ''}}, " + commands("Hook", "Hook()"),
        f"breaking: mode: --mode hook {AMBIGUOUS}\n{IGNORED}",
    ),
    (
        "mode=(int, 1), " + commands("Serve | Hook", "Serve()"),
        "{'removed': {'mode': ''}}, " + commands("Serve | Hook", "Serve()"),
        IGNORED,
    ),
    (
        "mode=(str, ''), " + commands("Serve | Hook"),
        "{'removed': {'mode': ''}}, " + commands("Serve | Hook"),
        IGNORED,
    ),
    ("mode=(str, '')", "{'removed': {'mode': ''}}", IGNORED),
    (
        "{'removed': {'mode': ''}}, " + commands("Hook"),
        "{'removed': {'mode': ''}}, " + commands("Hook", "Hook()"),
        f"breaking: mode: --mode hook {AMBIGUOUS}\n"
        "compatible: command: a command need not be named now",
    ),
    (
        "x=(int, 1)",
        "{'renamed': {'x': 'y'}}, y=(int, 1)",
        "compatible: x: renamed to y; the old names work, with a warning",
    ),
    (
        "{'renamed': {'x': 'y'}}, y=(int, 1)",
        "y=(int, 1)",
        "breaking: x: no longer accepts APP_X, --x or the key x",
    ),
    ("x=(bool, True)", "{'removed': {'x': 'why'}}", "compatible: x: removed, and ignored: why"),
    ("{'removed': {'x': 'why'}}", "", "breaking: x: no longer accepts APP_X, --x or the key x"),
    (
        "x=(A[int, F(short='n')], 1)",
        "{'removed': {'x': 'why'}}",
        "breaking: x: no longer accepts -n\ncompatible: x: removed, and ignored: why",
    ),
    (
        "x=(int, 1)",
        "y=(A[int, F(flag='--x', env='APP_X', key='x')], 1)",
        "compatible: x: is now y in the class",
    ),
    (
        "x=(A[int, F(env=('A', 'B'))], 1)",
        "x=(A[int, F(env=('B', 'A'))], 1)",
        "changed: x: its variables were tried as A then B, and now as B then A",
    ),
    ("{'version': '1'}", "", "breaking: --version: no longer accepts --version"),
    (
        "{'allow_positionals': True}",
        "",
        "breaking: allow_positionals: arguments that are not flags are now refused",
    ),
    ("{'optional_files': ['/a']}", "", "changed: optional_files: /a is no longer read"),
    (
        "",
        "{'unknown_env': 'error'}",
        "breaking: unknown_env: an unknown variable under APP_ is now refused",
    ),
    # Defaults
    ("x=(int, 1)", "x=(int, 2)", "changed: x: its default was 1, and is now 2"),
    ("x=(int, 1)", "x=int", "breaking: x: its default was 1, and it is now required"),
    ("x=int", "x=(int, 1)", "compatible: x: was required, and now has the default 1"),
    (
        "x=A[dict[str, int], F(merge=True)]",
        "x=(A[dict[str, int], F(merge=True)], {'a': 1})",
        "changed: x: was required, and now has the default a=1, which a patch is applied to",
    ),
    (
        "x=(A[dict[str, dict[str, int]], F(merge=True)], {'a': {}})",
        "x=(A[dict[str, dict[str, int]], F(merge=True)], {})",
        'changed: x: its default was {"a": {}}, and is now {}',
    ),
    ("", "x=int", "breaking: x: added, and required"),
    ("", "tls=(C('Tls', a=int) | None, None)", "compatible: tls.a: added"),
    (TLS.format(""), TLS.format(", b=int"), "breaking: tls.b: added, and required if tls is used"),
    (
        "x=(int, 1)",
        "x=(int, attrs.Factory(os.getpid))",
        "not compared: x: its default was 1, and is now computed",
    ),
    (
        "",
        "x=(A[Path, F(exists=True)], Path('/etc/ca'))",
        "breaking: x: added, with the default /etc/ca, and that path must exist",
    ),
    (
        "",
        "x=(list[A[Path, F(exists=True)]], [Path('/a')])",
        "breaking: x: added, with the default /a, and that path must exist",
    ),
    ("", "x=(A[Path | None, F(exists=True)], None)", "compatible: x: added, with the default None"),
    ("x=(int | float, 1)", "x=(int | float, 1.0)", "changed: x: its default was 1, and is now 1.0"),
    (
        "x=(int, 1)",
        "x=(int, attrs.field(default=1, validator=attrs.validators.ge(0)))",
        "not compared: x: its validator",
    ),
    # Types and constraints
    (
        "x=timedelta",
        "x=own('Duration')",
        "breaking: x: was duration (built in), and is now duration (the program's own Duration)",
    ),
    (
        "x=list[own('Url')]",
        "x=list[Url]",
        "breaking: x[]: was url (the program's own Url), and is now url (built in)",
    ),
    ("x=int", "x=own('String')", "breaking: x: was int, and is now string"),
    (
        "x=timedelta | str",
        "x=A[timedelta | str, F(unit='s')]",
        "changed: x: a plain number was read as another type, and is now in s",
    ),
    (
        "x=timedelta",
        "x=A[timedelta, F(unit='s')]",
        "compatible: x: a plain number was refused, and is now in s",
    ),
    ("x=dict[str, int]", "x=dict[str, int | None]", "compatible: x[]: may now be None"),
    (
        "x=A[dict[str, int], F(merge=True)]",
        "x=A[dict[str, int | None], F(merge=True)]",
        "changed: x[]: may now be None, so null may no longer drop the entry",
    ),
    ("x=str", "x=int", "breaking: x: was string, and is now int"),
    (
        "x=int",
        "x=str",
        "changed: x: was int, and is now string, which reads the same text as another value",
    ),
    ("x=int", "x=int | L['auto']", "compatible: x: now accepts auto too"),
    ("x=str", "x=str | L['auto']", "changed: x: now reads auto as a choice of its own"),
    ("x=int", "x=int | timedelta", "compatible: x: was int, and is now int or duration"),
    (
        "x=L['a', 'b']",
        "x=L['a', 'c']",
        "breaking: x: no longer accepts b\ncompatible: x: now accepts c too",
    ),
    (
        "x=(int, 1)",
        "x=(int | None, 1)",
        "changed: x: may now be None, so null no longer gives its default",
    ),
    (
        "x=A[int, F(min=0)]",
        "x=A[int, F(min=1)]",
        "breaking: x: was at least 0, and is now at least 1",
    ),
    (
        "x=A[timedelta, F(max='90s')]",
        "x=A[timedelta, F(max='10m')]",
        "compatible: x: was at most 1m30s, and is now at most 10m",
    ),
    (
        "x=list[str]",
        "x=list[A[str, F(pattern='a')]]",
        "breaking: x[]: was unlimited, and is now required to match a",
    ),
    (
        "x=list[str]",
        "x=A[list[str], F(split=False)]",
        "changed: x: a flag was split into items, and is now one item",
    ),
    (
        "x=(A[bool, F(flag=('--x', '--y'))], True)",
        "x=(A[bool, F(off_flag='--y')], True)",
        "changed: x: --y now sets x to false",
    ),
    (
        "x=A[timedelta, F(unit='s')]",
        "x=A[timedelta, F(unit='m')]",
        "changed: x: a plain number was in s, and is now in m",
    ),
    (
        "x=dict[str, int]",
        "x=A[dict[str, int], F(merge=True)]",
        "changed: x: a source replaced it, and now patches it",
    ),
    ("x=int", "x=A[int, F(deprecated='why')]", "compatible: x: deprecated: why"),
    (
        "a=(bool, False), b=(bool, False)",
        RIVALS,
        "breaking: a: can no longer be set together with b\n"
        "breaking: b: can no longer be set together with a",
    ),
    # Objects, tagged unions, gates and commands
    (
        "x=list[C('P', a=(int, 1))]",
        "x=list[C('Q', a=(int, 2))]",
        "changed: x[].a: its default was 1, and is now 2",
    ),
    (
        "x=(list[P := C('P', a=int)], [P(a=1)])",
        "x=(list[P := C('P', a=int, b=(int, 2))], [P(a=1)])",
        "compatible: x[].b: added, with the default 2",
    ),
    (
        "x=Aws | Gcp",
        "x=Aws | C('Azure', kind=L['az'])",
        "breaking: x: no longer accepts the kind gcp\ncompatible: x: now accepts the kind az too",
    ),
    (
        "x=Aws | Gcp",
        "x=C('Aws', kind=L['aws']) | Gcp",
        "breaking: x[aws].zone: no longer accepts the key zone",
    ),
    (gate("'beta'"), "g=G()", "breaking: g.X: the gate is no longer accepted"),
    (
        gate("'beta'"),
        "{'removed': {'g.X': 'always on'}}, g=G()",
        "compatible: g.X: removed, and ignored: always on",
    ),
    (
        "{'removed': {'g.X': 'why'}}, g=G()",
        "g=G()",
        "breaking: g.X: the gate is no longer accepted",
    ),
    (
        gate("'beta'"),
        "{'renamed': {'g.X': 'g.Y'}}, g=G(Y=Gate('beta', True))",
        "changed: g.X: its default was false, and is now true\n"
        "compatible: g.X: renamed to Y; the old name works, with a warning",
    ),
    (gate("'beta'"), gate("'beta', True"), "changed: g.X: its default was false, and is now true"),
    (gate("'ga', True"), gate("'ga', True, True"), "breaking: g.X: is now locked to true"),
    (
        commands("Serve | Hook"),
        commands("Serve"),
        "breaking: hook: no longer accepts the command hook",
    ),
    (commands("Serve"), commands("Serve | Hook"), "compatible: hook: added, as a command"),
    (
        commands("Serve", "Serve()"),
        commands("Serve"),
        "breaking: command: a command must now be named",
    ),
    (
        commands("Serve | Hook", "Serve()"),
        commands("Serve | Hook", "Hook()"),
        "changed: command: the default command was serve, and is now hook",
    ),
    (
        "port=(int, 1)",
        "{'renamed': {'port': 'serve.port'}}, " + commands("Serve", "Serve()"),
        "compatible: port: renamed to serve.port; the old names work, with a warning\n"
        "compatible: serve: added, as a command",
    ),
    (
        "x=enum.IntEnum('E', {'lo': 1})",
        "x=enum.IntEnum('E', {'lo': 2})",
        "changed: x: lo gave lo = 1, and now gives lo = 2",
    ),
    (
        "x=enum.Enum('E', {'A': 'a', 'B': 'b'})",
        "x=enum.Enum('E', {'B': 'a', 'C': 'b'})",
        "changed: x: a gave A, and now gives B",
    ),
    # No change
    ("x=(Quantity, Quantity.parse('1Ki'))", "x=(Quantity, Quantity.parse('1024'))", ""),
    ("x=(A[int, F('Old help.')], 1)", "x=(A[int, F('New help.')], 1)", ""),
    ("x=(list[int], [1])", "x=(tuple[int, ...], (1,))", ""),
    ("x=(A[float, F(max=1e999)], 1e999)", "x=(A[float, F(max=1e999)], 1e999)", ""),
]


@pytest.mark.parametrize(("old", "new", "expected"), CHANGES)
def test_each_change(diff, old, new, expected):
    status = int(expected.startswith(("breaking", "changed")))
    assert diff(old, new) == (status, expected + "\n" * bool(expected))


def test_allow(diff):
    old = "s=C('S', a=(int, 1), b=list[C('P', c=int)]), s2=(int, 1)"
    new = "s=C('S', a=(int, 2), b=list[C('P', c=bool)]), s2=(int, 2)"
    status, output = diff(old, new, "--allow=s", "--allow=s3")
    assert (status, output.count("allowed: s."), output.count("changed: s2")) == (1, 2, 1)
    assert "--allow s3 accepts no change" in output
    assert diff(old, new, "--allow=s.a", "--allow=s.b", "--allow=s2")[0] == 0


def test_markdown_keeps_text_as_text(diff):
    new = "{'removed': {'y': '<b>*no*</b>\\n# [a](b)'}}, x=(str, '`<i>`')"
    status, output = diff("x=(str, 'a|b'), y=(int, 1)", new, "--format=markdown", "--allow=x")
    html = MarkdownIt().render(output)
    assert (status, re.findall("<h3>(.*)</h3>", html)) == (0, ["Changed", "Compatible"])
    assert set(re.findall(r"<(\w+)", html)) == {"h3", "ul", "li", "code"}
    assert "<code>a|b</code>, and is now <code>`&lt;i&gt;`</code>" in html


def test_markdown_has_what_operators_type(diff):
    old = "zone=(A[int, F(short='z')], 1), old=many(2), x=(int, 1), p=list[C('P', a_b=(int, 1))]"
    new = (
        "{'renamed': {'old': 'new', 'x': 'y'}}, zones=(int, 1), new=many(2), y=(int, 1), "
        "p=list[C('P', a_b=(int, 2))]"
    )
    output = diff(old, new, "--format=markdown")[1]
    assert [line for line in output.splitlines() if line.startswith("-")] == [
        "- `-z`, `--zone`, `APP_ZONE`, `zone`: no longer accepted",
        "- `--p`, `APP_P`, `p[].a_b`: its default was `1`, and is now `2`",
        "- `--old-*`, `APP_OLD_*`, `old.*`: renamed to `--new-*`, `APP_NEW_*`, `new.*`; "
        "the old names work, with a warning",
        "- `--x`, `APP_X`, `x`: renamed to `--y`, `APP_Y`, `y`; the old names work, with a warning",
        "- `--zones`, `APP_ZONES`, `zones`: added, with the default `1`",
    ]


def test_markdown_says_that_a_renamed_section_has_exceptions(diff):
    new = "{'renamed': {'old': 'new'}, 'removed': {'old.cx': ''}}, new=many(2)"
    output = diff("old=many(3)", new, "--format=markdown")[1]
    assert "with a warning. Some of its settings have lines of their own\n" in output
    assert "- `--old-cx`, `APP_OLD_CX`, `old.cx`: removed, and ignored\n" in output


def targets(*releases):
    return [write(f"{n}/s.py", f"{HEAD}flags = {r}") + ":flags" for n, r in enumerate(releases)]


PRIVATE_CHANGE = "changed: {}: its private default is now another value\n"
ANOTHER_VALUE = "changed: x: its default is now another value\n"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("x=(Secret, Secret('a'))", "x=(Secret, Secret('b'))", PRIVATE_CHANGE.format("x")),
        ("x=(Secret, Secret('a'))", "x=(Secret, Secret('a'))", ""),
        ("x=(str, 'db://u:a@h')", "x=(str, 'db://u:b@h')", PRIVATE_CHANGE.format("x")),
        ("password=(str, 'a')", "password=(str, 'b')", PRIVATE_CHANGE.format("password")),
        ("x=(timedelta | str, '5m')", "x=(timedelta | str, timedelta(minutes=5))", ANOTHER_VALUE),
        ("x=(list[Url | str], ['a://b'])", "x=(list[Url | str], [Url('a://b')])", ANOTHER_VALUE),
        ("x=(timedelta | str, '5m')", "x=(timedelta | str, '5m')", ""),
    ],
)
def test_defaults_of_two_classes(cli, old, new, expected):
    status = 1 if expected else 0
    assert cli("diff", *targets(f"app({old})", f"app({new})")) == (status, expected)


@pytest.mark.parametrize(
    ("name", "data", "text", "new", "verdict"),
    [
        ("db_password", "canary", "canary", "(str, 'other')", "not compared"),
        ("db_password", "canary", "canary", "str", "breaking"),
        ("db_password", "canary", "canary", "(A[str, F(private=False)], 'b')", "changed"),
        ("x", "host=a password=canary", "host=a password=canary", "(str, '')", "changed"),
        ("x", {"token": "canary"}, "token=canary", "(dict[str, str], {})", "changed"),
        (
            "x",
            {"token": "canary"},
            "token=canary",
            "(dict[str, str], {'token': 'b'})",
            "not compared",
        ),
    ],
)
def test_a_secret_that_an_old_snapshot_holds_is_not_printed(cli, name, data, text, new, verdict):
    hint = "str" if isinstance(data, str) else "dict[str, str]"
    old, new = targets(f"app({name}={hint})", f"app({name}={new})")
    described = json.loads(cli("docs", old, "--format=snapshot")[1])
    for table, key in list(places(described)):
        if key in ("identity", "private"):
            del table[key]
    described["settings"][0]["default"] = {"state": "value", "text": text, "data": data}
    output = cli("diff", write("old.json", json.dumps(described)), new)[1]
    assert output.startswith(verdict) and "canary" not in output


def test_a_map_in_a_resource_that_may_now_hold_none(cli):
    resource = "Resource(C('Spec', max_sizes=dict[str, {}]), 'example.com/v1', 'Thing')"
    releases = targets(resource.format("int"), resource.format("int | None"))
    status, output = cli("diff", *releases, "--format=markdown")
    assert (status, "### Changed\n\n- `spec.maxSizes[]`: may now be None" in output) == (1, True)


def test_a_key_that_no_rule_knows_is_a_change(cli):
    """This tries every table of a description, but for data and what only repeats other keys."""
    not_keys = {"data", "whole", "schema", "table", "constraints", "renamed", "removed"}

    def tables(data):
        if isinstance(data, dict):
            yield data
            for key in sorted(data.keys() - not_keys):
                yield from tables(list(data[key].values()) if key == "objects" else data[key])
        elif isinstance(data, list):
            for item in data:
                yield from tables(item)

    described, whole = json.loads(snapshot()), write("whole.json", snapshot())
    found = list(tables(described))
    assert len(found) > 50
    for table in found:
        table["later"] = 0
        files = [whole, write("later.json", json.dumps(described))]
        for order in files, files[::-1]:
            status, output = cli("diff", *order)
            assert (status, output[:8], "its later" in output) == (1, "changed:", True), table
        del table["later"]


def test_two_checkouts_do_not_share_their_modules(cli):
    for number in "12":
        write(f"{number}/my_defaults/__init__.py", f"X = {number}")
        write(f"{number}/s.py", f"{HEAD}from my_defaults import X\nflags = app(x=(int, X))")
    assert cli("diff", "1/s.py:flags", "2/s.py:flags")[0] == 1


def test_a_stored_snapshot_still_describes_its_program(cli):
    folder = ROOT / "tests/stored/snapshots"
    assert cli("diff", folder / "format-1.json", f"{folder}/program.py:flags") == (0, "")


def snapshot():
    return (ROOT / "tests/stored/snapshots/format-1.json").read_text()


@pytest.mark.parametrize(
    ("text", "clue"),
    [
        ("", "not valid JSON"),
        ("[]", "not a snapshot"),
        ('{"format": 2}', "has format 2"),
        ('{"format": 1}', "damaged snapshot"),
        ('{"format": ' + "1" * 5000 + "}", "longer than the limit"),
        ("[" * 100_000, "nested deeper"),
        (" " * 17 * 2**20, "larger than the limit of 16 MiB"),
        ("{}".encode("utf-16"), "save it as UTF-8"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_snapshot_that_cannot_be_read(cli, text, clue):
    status, output = cli("diff", write("old.json", text), f"{EXAMPLES}/broker.py:flags")
    assert (status, clue in output, output.count("\n"), len(output) < 200) == (2, True, 1, True)


def test_a_snapshot_as_windows_saves_it(cli):
    file = write("windows.json", "\ufeff" + snapshot().replace("\n", "\r\n"))
    assert cli("diff", file, write("plain.json", snapshot())) == (0, "")


def test_a_section_with_no_path_is_damage(cli):
    data = json.loads(snapshot())
    data["sections"][0]["path"] = ""
    status, output = cli("diff", write("old.json", json.dumps(data)), write("new.json", snapshot()))
    assert status == 2
    assert "sections[0].path is missing or wrong" in output


@given(seed=st.randoms(use_true_random=True))
def test_any_damage_gets_an_answer(cli, seed):
    whole = write("whole.json", snapshot())
    for _ in range(5):
        data = json.loads(snapshot())
        (table, key), (other, other_key) = seed.choices(list(places(data)), k=2)
        table[key] = seed.choice(
            [None, "", "x", 1, True, [], [[]], {}, copy.deepcopy(other[other_key])]
        )
        if seed.random() < 0.3:
            del table[key]
        files = [whole, write("damaged.json", json.dumps(data))]
        for order in files, files[::-1]:
            status, output = cli("diff", *order, "--format=" + seed.choice(["text", "markdown"]))
            assert status < 2 or output.count("\n") == 1
