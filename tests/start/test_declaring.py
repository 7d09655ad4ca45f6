"""What an author can write, and the mistakes that fail at once."""

from __future__ import annotations

import sys
from datetime import date, timedelta
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import attrs
import pytest
from support import app, load, problems, settings

from flagkit import DeclarationError, Flag, FlagSet, Secret

if TYPE_CHECKING:
    from decimal import Decimal

Port = Annotated[int, Flag(min=1, max=65535)]


@attrs.frozen
class Base:
    _port: Annotated[Port, Flag(short="p")] = 80
    date: date | None = None


@attrs.frozen
class Child(Base):
    @attrs.frozen
    class Inner:
        depth: int = 0

    VERSION: ClassVar[int] = 1
    size: int = attrs.field(default=1, alias="width")
    inner: Annotated[Inner, Flag(prefix=False)] = Inner()
    pod: Annotated[str, Flag(flag="--pod.name", env="POD_NAME", key="podId")] = ""
    quiet: Annotated[Inner, Flag(flag=False, env=False)] = Inner()
    client: Annotated[Decimal | None, Flag(skip=True)] = None
    cache: Decimal = attrs.field(init=False, default=None)


def test_what_attrs_and_typing_allow():
    flags = app(Child)
    argv = ["-p8", "--date=2030-01-31", "--size=2", "--depth=3", "--pod.name=a"]
    loaded = load(flags, *argv, files={"c.yaml": "quiet: {depth: 4}"})
    inner = Child.Inner
    assert loaded.config == Child(8, date(2030, 1, 31), 2, inner(3), "a", inner(4))
    assert list(loaded.origins) == ["port", "date", "size", "inner.depth", "pod", "quiet.depth"]
    loaded = load(flags, env={"POD_NAME": "b", "APP_DEPTH": "1"})
    assert loaded.config == Child(pod="b", inner=inner(1))
    loaded = load(flags, files={"c.yaml": "pod_id: c\ninner: {depth: 2}"})
    assert loaded.config == Child(pod="c", inner=inner(2))
    assert len(problems(flags, "--port=0", "--quiet-depth=1", "--client=1", "--pod=a")) == 4


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs the type statement")
def test_type_statements():
    scope = {"Port": Port}
    exec("type Ports = list[Port]\ntype Many[T] = tuple[T, ...]", scope)
    flags = app(a=scope["Ports"], b=scope["Many"][int])
    assert attrs.astuple(load(flags, "--a=1", "--b=2").config, recurse=False) == ([1], (2,))


@attrs.frozen
class Loop:
    inner: Loop | None = None


@attrs.frozen
class Unresolved:
    x: Decimal


class Undecorated(Base):
    extra: int = 1


class Overriding(Base):
    date = None


def flagged(hint, default=attrs.NOTHING, **options):
    return settings(x=(Annotated[hint, Flag(**options)], default))


@pytest.mark.parametrize(
    ("cls", "message"),
    [
        (settings(a=settings(b_c=int), a_b=settings(c=int)), r"a\.b_c .* a_b\.c .* --a-b-c"),
        (settings(cache=bool, no_cache=bool), "--no-cache"),
        (settings(a_b=int, ab=int), r"a_b .* ab .* key"),
        (settings(a=int, b=Annotated[int, Flag(env="APP_A")]), "variable APP_A"),
        (settings(token=Secret, token_file=str), "token_file"),
        (settings(config=str), "config_flag="),
        (settings(x=complex), r"Args\.x: the type complex is not supported; give it a parse"),
        (settings(x=list), r"list\[str\]"),
        (settings(x=Any), "not supported"),
        (settings(x=dict[tuple[int, ...], int]), "key of a map"),
        (Unresolved, r"Unresolved\.x: the annotation cannot be resolved.*Decimal"),
        (Loop, r"Loop\.inner: the section Loop contains itself"),
        (Undecorated, r"Undecorated\.extra: .* decorate"),
        (Overriding, r"Overriding\.date: .* decorate"),
        (dict, "not an attrs class"),
        (settings(x=(int, None)), r"X \| None"),
        (settings(x=(timedelta, 30)), "not a valid duration"),
        (settings(x=(Literal["a"], "b")), "not a valid a"),
        (settings(x=(int, Flag("Help."))), "a Flag is not a default"),
        (settings(x=Annotated[int, Flag]), "not called"),
        (flagged(int, 0, min=1), "default is too low"),
        (flagged(int, min=2, max=1), "min is above max"),
        (flagged(timedelta, min=30), "has no unit"),
        (flagged(list[int], min=1), "for items"),
        (flagged(int, short="ab"), "one letter"),
        (flagged(int, flag="x"), '"--name"'),
        (flagged(int, merge=True), "for maps"),
        (flagged(int, allow_empty=True), "for text"),
        (flagged(int, prefix=False), "for sections"),
        (flagged(Base, env="X"), "does not apply to a section"),
        (flagged(int, 1, exclusive="g"), r"must be X \| None"),
        (flagged(int | None, exclusive="g"), "no sibling"),
        (flagged(int, skip=True), "give it one"),
        (flagged(int, flag=False, env=False, key=False), "no source can set it"),
        (flagged(list[Secret], short="s"), "no flag"),
    ],
)
def test_mistake(cls, message):
    with pytest.raises(DeclarationError, match=message):
        FlagSet(cls, "app")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"defaults": 1}, "instance"),
        ({"optional_files": "c.yaml"}, "list"),
        ({"key_style": "Camel"}, "snake, camel or kebab"),
        ({"renamed": {"a": "prot"}}, "did you mean port"),
        ({"removed": {"port": "why"}}, "still declared"),
        ({"renamed": {"a": "port"}, "removed": {"a": "why"}}, "both"),
    ],
)
def test_mistaken_argument(options, message):
    with pytest.raises(DeclarationError, match=message):
        FlagSet(Base, "app", **options)
