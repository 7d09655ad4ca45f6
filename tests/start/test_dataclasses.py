"""A dataclass works wherever an attrs class does."""

import dataclasses
import importlib
import sys
from dataclasses import KW_ONLY, InitVar, dataclass, field
from typing import Annotated, ClassVar, Literal

import attrs
import pytest
from support import app, load, parse, problems, python, write

from flagkit import DeclarationError, Flag, FlagSet, Resource


@dataclass(frozen=True, slots=True)
class Db:
    port: int = 5432
    """The server's port."""
    url: str = ""
    pin: int = field(default=918273, repr=False)

    def __post_init__(self):
        if self.port == 13:
            raise ValueError(f"unlucky with {self.pin}")
        object.__setattr__(self, "url", self.url or f"db:{self.port}")


@attrs.frozen
class Pool:
    db: Db = Db(port=1)


@dataclass
class Vault:
    kind: Literal["vault"]
    server: str = "v"


@attrs.frozen
class Aws:
    kind: Literal["aws"]


@dataclass
class Serve:
    """Serves requests."""

    listen: int = 80


@dataclass
class Base:
    name: str
    """What it is called."""
    limit: ClassVar[int] = 3


@dataclass
class Args(Base):
    seed: InitVar[int] = 7
    _: KW_ONLY
    pool: Pool
    stores: list[Vault | Aws] = field(default_factory=list, compare=False)
    command: Annotated[Serve | None, Flag(command=True)] = None
    derived: int = field(init=False)

    def __post_init__(self, seed):
        self.derived = seed * len(self.name)


def test_dataclasses_and_attrs_classes_mix():
    files = {"c.yaml": "stores: [{kind: vault}, {kind: aws}]"}
    flags = FlagSet(Args, "app")
    loaded = load(flags, "--name=ab", "--pool-db-port=3", "serve", "--listen=1", files=files)
    assert loaded.config == Args("ab", pool=Pool(Db(3, "db:3")), command=Serve(1))
    assert loaded.config.stores == [Vault("vault"), Aws("aws")] and loaded.config.derived == 14
    assert {path.partition(".")[0] for path in loaded.origins} == {
        "name",
        "pool",
        "stores",
        "serve",
    }
    assert load(flags, "serve", files={"d.yaml": loaded.dump("yaml")}).config == loaded.config


def test_a_default_instance_derives_its_fields_again():
    flags = FlagSet(Db, "app", defaults=Db(port=1, pin=2))
    assert flags.load(["--port=3"]).config == Db(3, "db:3", 2)


def test_a_field_without_repr_is_private():
    assert problems(FlagSet(Db, "app"), "--port=13") == ["Db: unlucky with ***"]


def test_help_is_what_the_author_wrote(capsys):
    flags = FlagSet(Args, "app")
    help = parse(flags, capsys, "--help")[1]
    for text in (help, flags.docs("markdown"), flags.docs("snapshot")):
        assert "What it is called." in text and "The server's port." in text
        assert "Serves requests." in text
        assert "Args(" not in text and "Db(" not in text and "918273" not in text


def test_a_factory_runs_for_each_load():
    flags = FlagSet(Args, "app")
    first, second = (flags.load(["--name=a"]).config for _ in range(2))
    assert first.stores == [] and first.stores is not second.stores


def test_an_init_of_the_authors_own_runs_once():
    @dataclass
    class Own:
        port: int = 1
        url: str = ""

        def __init__(self, port=1, url=""):
            self.port, self.url = port, url or f"db:{port}"

    assert FlagSet(Own, "app", defaults=Own(2)).load(["--port=3"]).config.url == "db:3"


def test_a_resource_may_be_made_of_dataclasses():
    @dataclass
    class Spec:
        db: Db = field(default_factory=Db)

    resource = Resource(Spec, "example.com/v1", "Pool", status=Serve)
    assert resource.read({"db": {"port": 2}}) == Spec(Db(2))
    assert resource.read_status({"listen": 1}) == Serve(1)
    assert resource.write(Serve(1)) == {"listen": 1}
    assert "Db(" not in resource.docs("crd")


@pytest.mark.parametrize("slots", [False, True])
@pytest.mark.parametrize("future", ["", "from __future__ import annotations"])
def test_postponed_annotations(future, slots, monkeypatch, tmp_path):
    if not future and sys.version_info < (3, 14):
        pytest.skip("annotations are evaluated at once")
    source = f"""{future}
from dataclasses import KW_ONLY, InitVar, dataclass
from datetime import date
from typing import Annotated, ClassVar
from flagkit import Flag

@dataclass(slots={slots})
class Args:
    limit: ClassVar[int] = 1
    seed: InitVar[int] = 1
    _: KW_ONLY
    date: date | None = None
    later: Annotated[Later, Flag(HELP)]

@dataclass
class Later:
    size: int = 1

HELP = "Defined further down."
"""
    name = f"postponed_{bool(future)}_{slots}"
    write(tmp_path / f"{name}.py", source)
    monkeypatch.syspath_prepend(tmp_path)
    flags = FlagSet(importlib.import_module(name).Args, "app")
    loaded = flags.load(["--date=2024-01-02", "--later-size=2"])
    assert list(loaded.origins) == ["date", "later.size"]
    assert (loaded.config.date.day, loaded.config.later.size) == (2, 2)
    assert "Defined further down." in flags.docs("markdown")


def test_an_undecorated_subclass_may_add_only_methods():
    class Methods(Serve):
        def address(self):
            return f":{self.listen}"

    class Fields(Serve):
        extra: int = 1

    assert FlagSet(Methods, "app").load(["--listen=1"]).config.address() == ":1"
    with pytest.raises(DeclarationError, match=r"Fields.extra: .* decorate Fields with @dataclass"):
        FlagSet(Fields, "app")


def test_fields_are_not_inherited_across_the_two_sorts():
    for cls in (attrs.make_class("C", {}, (Serve,)), dataclass(type("C", (Aws,), {}))):
        with pytest.raises(DeclarationError, match="C does not inherit this field"):
            FlagSet(cls, "app")


@pytest.mark.parametrize(
    "declared", [("x", InitVar[int]), ("x", InitVar[Annotated[int, Flag("Help.")]], 1)]
)
def test_an_init_var_cannot_be_a_setting(declared):
    with pytest.raises(DeclarationError, match=r"C\.x: an InitVar is not a setting"):
        FlagSet(dataclasses.make_dataclass("C", [declared]), "app")


def test_an_instance_that_took_an_init_var_cannot_give_defaults():
    with pytest.raises(DeclarationError, match=r"Args.seed: .*field\(default_factory=Args\)"):
        FlagSet(Args, "app", defaults=Args("a", 2, pool=Pool()))


def test_a_pydantic_dataclass_is_refused():
    pydantic = pytest.importorskip("pydantic")
    cls = pydantic.dataclasses.dataclass(type("C", (), {"__annotations__": {"x": int}}))
    with pytest.raises(DeclarationError, match="C: a pydantic dataclass"):
        app(section=cls)


def test_a_program_of_attrs_classes_does_not_import_dataclasses():
    code = """
import sys, attrs
before = set(sys.modules)
from flagkit import FlagSet
FlagSet(attrs.make_class("A", {"x": attrs.field(type=int, default=1)}), "app").parse([])
print({"dataclasses", "flagkit.sources.providers"} & set(sys.modules) - before)
"""
    assert python("-c", code).stdout == "set()\n"
