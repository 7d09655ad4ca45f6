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

CHANGES = [
    # Names
    ("x=(int, 1)", "", "breaking: x: no longer accepts --x, APP_X or the key x"),
    ("x=(A[int, F(short='n')], 1)", "x=(int, 1)", "breaking: x: no longer accepts -n"),
    ("x=(int, 1)", "x=(A[int, F(short='n')], 1)", "compatible: x: now accepts -n"),
    ("x=(int, 1)", "x=(A[int, F(env=False)], 1)", "breaking: x: no longer accepts APP_X"),
    (
        "x=(int, 1)",
        "y=(int, 1)",
        "breaking: x: no longer accepts --x, APP_X or the key x; "
        'if it was renamed, add renamed={"x": "y"}\ncompatible: y: added, with the default 1',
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
    ("x=(Secret, Secret('a'))", "x=(Secret, Secret('b'))", "not compared: x: its private default"),
    (
        "x=(int, 1)",
        "x=(int, attrs.field(default=1, validator=attrs.validators.ge(0)))",
        "not compared: x: its validator",
    ),
    # Types and constraints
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
        "breaking: x[]: was unlimited, and is now to match a",
    ),
    (
        "x=list[str]",
        "x=A[list[str], F(split=False)]",
        "changed: x: was split at commas, and now is not",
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
