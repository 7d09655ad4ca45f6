"""Default instances, factories, and what a load shares with another."""

import os
import sys
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import attrs
import pytest
from support import app, load, problems, python, settings, write

from flagkit import DeclarationError, Flag, FlagSet


def db(post_init, **fields):
    """A class whose post-init sets the fields that `post_init` returns."""

    def run(self):
        for name, value in (post_init(self) or {}).items():
            object.__setattr__(self, name, value)

    made = settings("Db", port=(int, 5432), url=(str, ""), **fields)
    return attrs.frozen(kw_only=True)(type("Db", (made,), {"__attrs_post_init__": run}))


def refuse_zero(self):
    if not self.port:
        raise ValueError("no port")


FILLS = db(lambda s: {"url": s.url or f"db:{s.port}"})
PREFIXES = db(lambda s: {"url": f"tcp://{s.url}:{s.port}"})
CHAIN = db(lambda s: {"dsn": s.dsn or f"{s.url}/{s.port}", "url": f"x{s.url}"}, dsn=(str, ""))
TOGETHER = db(lambda s: not (s.url or s.dsn) and {"url": f"{s.port}", "dsn": "d"}, dsn=(str, ""))
APPENDS = db(lambda s: s.tags.append(f"p{s.port}"), tags=(list[str], attrs.Factory(list)))


@pytest.mark.parametrize(
    ("cls", "given"),
    [
        *[(cls, {}) for cls in (FILLS, PREFIXES, CHAIN, TOGETHER, APPENDS)],
        *[(cls, {"port": 1}) for cls in (FILLS, PREFIXES, CHAIN, TOGETHER, APPENDS)],
        (FILLS, {"url": "mine"}),
        (db(refuse_zero), {"url": "mine"}),
    ],
)
def test_a_post_init_runs_as_for_a_fresh_instance(cls, given):
    expected = cls(**given | {"port": 3})
    flags = app(db=(cls, cls(**given)))
    loaded = load(flags, "--db-port=3")
    assert loaded.config.db == expected
    assert load(flags).config.db == cls(**given)
    assert load(FlagSet(cls, "app", defaults=cls(**given)), "--port=3").config == expected
    assert load(flags, files={"d.yaml": loaded.dump("yaml")}).config.db == expected


@pytest.mark.parametrize(
    "instance",
    [
        PREFIXES(url="mine"),
        APPENDS(tags=["mine"]),
        db(lambda s: {"size": min(s.size, s.port)}, size=(int, 5))(port=8, size=20),
        db(lambda s: {"url": s.url or os.urandom(8).hex()})(),
    ],
)
def test_an_instance_whose_arguments_cannot_be_told_is_refused(instance):
    with pytest.raises(DeclarationError, match=r"Db\.(url|tags|size): .* attrs\.Factory\(Db\)"):
        app(db=(type(instance), instance))


def test_a_post_init_that_only_validates():
    cls = db(refuse_zero)
    assert problems(app(db=(cls, cls(port=1))), "--db-port=0") == ["db: no port"]


Inner = settings("Inner", tags=(list[str], ["a"]))
SHARED = [1]


@pytest.mark.parametrize(
    ("flags", "find"),
    [
        (app(Inner), lambda config: config.tags),
        (FlagSet(Inner, "app", defaults=Inner(tags=["b"])), lambda config: config.tags),
        (app(x=(Inner, Inner())), lambda config: config.x.tags),
        (app(x=(tuple[Inner, ...], (Inner(),))), lambda config: config.x[0].tags),
        (app(x=(dict[str, set[int]], {"a": {1}})), lambda config: config.x["a"]),
        (app(x=(Annotated[dict[str, Any], Flag(merge=True)], {"a": [1]})), lambda c: c.x["a"]),
        (app(x=(list[int], attrs.Factory(lambda: SHARED))), lambda c: c.x),
    ],
)
def test_no_load_shares_a_container_with_another(flags, find):
    find(flags.load().config).clear()
    assert len(find(flags.load().config)) == 1


def test_a_copied_map_keeps_its_class():
    assert app(x=(dict[str, int], defaultdict(int))).load().config.x["missing"] == 0


@attrs.frozen
class Kube:
    folder: Path = Path("~/.kube")
    config: str = attrs.Factory(lambda self: f"{self.folder}/config", takes_self=True)


@pytest.mark.parametrize(
    ("hint", "default", "expected"),
    [
        (Path, Path("~/.kube"), Path("/home/op/.kube")),
        (Path, attrs.Factory(lambda: Path("~")), Path("/home/op")),
        (list[Path], [Path("~/a"), Path("b/~")], [Path("/home/op/a"), Path("b/~")]),
        (Kube, Kube(), Kube(Path("/home/op/.kube"))),
        (Kube, attrs.Factory(Kube), Kube(Path("/home/op/.kube"))),
    ],
)
def test_a_tilde_in_a_default_is_expanded(hint, default, expected):
    assert load(app(x=(hint, default)), env={"HOME": "/home/op"}).config.x == expected


def test_a_factory_runs_once_and_only_if_it_is_needed():
    calls = []
    flags = app(x=(int, attrs.Factory(lambda: calls.append(1) or 5)))
    assert (load(flags, "--x=1").config.x, calls) == (1, [])
    assert (load(flags).config.x, calls) == (5, [1])


def test_a_failing_factory():
    def no_host():
        raise ValueError("no host name")

    assert problems(app(x=(str, attrs.Factory(no_host)))) == ["x: no host name"]
    with pytest.raises(ZeroDivisionError):
        app(x=(int, attrs.Factory(lambda: 1 // 0))).load()


@pytest.mark.skipif(not hasattr(attrs, "Converter"), reason="needs attrs 24.1")
def test_a_converter_that_takes_the_instance_and_the_field():
    def label(value, instance, field):
        return f"{field.name}:{instance.size}:{value}"

    converter = attrs.Converter(label, takes_self=True, takes_field=True)
    cls = settings(
        size=(int, 1),
        a=(str, attrs.field(default="a", converter=converter)),
        b=(str, attrs.field(default="b", converter=converter)),
    )
    section = load(app(x=(cls, cls())), "--x-b=new").config.x
    assert (section.a, section.b) == ("a:1:a", "b:1:new")


DEFERRED = """
from datetime import date
from typing import Annotated
import attrs
from flagkit import ConfigError, Flag, FlagSet

@attrs.frozen
class Args:
    a: Annotated[int, POSITIVE] = 1
    b: Annotated[int, Flag(min=LOW + 1)] = 5
    c: list[Annotated[int, POSITIVE]] = attrs.Factory(list)
    date: date | None = None
    later: Later | None = None
    client: Annotated[Absent | None, Flag(skip=True)] = None

POSITIVE, LOW = Flag(min=1), 2

@attrs.frozen
class Later:
    d: Annotated[int, POSITIVE] = 1

try:
    FlagSet(Args, "app").load(["--a=0", "--b=2", "--c=0", "--date=x", "--later-d=0"])
except ConfigError as error:
    print(*(problem.setting for problem in error.problems))
"""


@pytest.mark.parametrize("postponed", [True, False])
def test_names_that_are_defined_below_the_class(postponed):
    if not postponed and sys.version_info < (3, 14):
        pytest.skip("needs deferred annotations")
    source = "from __future__ import annotations" * postponed + DEFERRED
    assert python(write("app.py", source), check=True).stdout == "a b c[0] date later.d\n"


def test_an_object_in_a_merged_default_must_be_one_that_can_be_changed():
    merged = Annotated[dict[str, PREFIXES], Flag(merge=True)]
    with pytest.raises(DeclarationError, match="post-init"):
        app(x=(merged, {"a": PREFIXES(url="mine")}))
    flags = app(x=(merged, attrs.Factory(lambda: {"a": PREFIXES(url="mine")})))
    assert load(flags, files={"d.yaml": load(flags).dump("yaml")}).config == load(flags).config
