"""Flag over variable over file over default, and the defaults of sections."""

import threading
from datetime import timedelta
from typing import Annotated

import attrs
import pytest
from support import app, load, problems, settings, warnings

from flagkit import DeclarationError, Flag, FlagSet, Origin


@attrs.frozen
class Leader:
    namespace: str = "default"
    lease_duration: timedelta = timedelta(seconds=15)


@attrs.frozen
class RateLimit:
    max_burst: int = 1


@attrs.frozen
class Tls:
    cert: str
    verify: bool = True


@attrs.frozen
class Args:
    limit: int = 50
    workers: int = 4
    image: str | None = "base"
    tags: list[str] = attrs.Factory(lambda: ["default"])
    labels: dict[str, str] = attrs.Factory(lambda: {"a": "1"})
    leader: Leader = Leader(namespace="system")
    rate_limit: RateLimit = attrs.Factory(RateLimit)
    tls: Tls | None = None


FLAGS = FlagSet(Args, "app")
NINE = timedelta(seconds=9)

# Arguments, variables, files, and the fields that then differ from the defaults.
ROWS = [
    ([], {}, {}, {}),
    ([], {}, {"c.yaml": "limit: 20"}, {"limit": 20}),
    (["--limit=50"], {}, {"c.yaml": "limit: 20"}, {}),
    ([], {"APP_LIMIT": "30"}, {"c.yaml": "limit: 20"}, {"limit": 30}),
    (["--limit=40"], {"APP_LIMIT": "30"}, {"c.yaml": "limit: 20"}, {"limit": 40}),
    ([], {}, {"a.json": '{"limit": 1}', "b.toml": "limit = 2"}, {"limit": 2}),
    ([], {"APP_WORKERS": ""}, {"c.yaml": "workers: 6"}, {"workers": 6}),
    ([], {"APP_WORKERS": " ", "APP_IMAGE": ""}, {}, {}),
    ([], {"APP_RATE_LIMIT_MAX_BURST": "7"}, {}, {"rate_limit": RateLimit(7)}),
    (
        [],
        {},
        {
            "a.toml": '[leader]\nnamespace = "a"\nlease_duration = "1s"',
            "b.yaml": "leader:\n  namespace:\n  lease_duration: 9s",
        },
        {"leader": Leader("a", NINE)},
    ),
    (
        [],
        {"APP_LEADER_LEASE_DURATION": "9s"},
        {"c.yaml": "leader: {leaseDuration: 5s}"},
        {"leader": Leader("system", NINE)},
    ),
    (["--tags=c"], {"APP_TAGS": "b"}, {"c.yaml": "tags: [a]"}, {"tags": ["c"]}),
    (["--labels=b=2"], {}, {"c.yaml": "labels: {c: 3}"}, {"labels": {"b": "2"}}),
    ([], {}, {"c.yaml": "labels:\n  b: 2\n  c:"}, {"labels": {"b": "2"}}),
    (["--tags=", "--labels=", "--image="], {}, {}, {"tags": [], "labels": {}, "image": ""}),
    ([], {}, {"c.yaml": "image: ~"}, {"image": None}),
    ([], {}, {"a.yaml": "limit: 1", "b.yaml": "limit: null"}, {}),
    ([], {}, {"a.yaml": "leader: {namespace: a}", "b.json": '{"leader": null}'}, {}),
    ([], {}, {"c.yaml": "tls: {}"}, {}),
    (["--tls-cert=c"], {}, {}, {"tls": Tls("c")}),
    ([], {}, {"a.yaml": "tls: {cert: c}", "b.yaml": "tls: null"}, {}),
    (["--tls-cert=d"], {}, {"a.yaml": "tls: {verify: no}", "b.yaml": "tls: ~"}, {"tls": Tls("d")}),
]


@pytest.mark.parametrize(("argv", "env", "files", "changes"), ROWS)
def test_row(argv, env, files, changes):
    loaded = load(FLAGS, *argv, env=env, files=files)
    assert loaded.config == Args(**changes)
    assert loaded.warnings == []


def test_the_place_of_config_among_the_flags_does_not_matter():
    load(FLAGS, files={"c.yaml": "limit: 2"})
    for argv in (["--workers=8", "--config=c.yaml"], ["--config=c.yaml", "--workers=8"]):
        assert FLAGS.load(argv).config == Args(limit=2, workers=8)


def test_origins():
    files = {"c.yaml": "\nleader:\n  namespace: x\ntags:\n- a", "d.toml": "image = 'i'"}
    origins = load(FLAGS, "--limit=50", env={"APP_WORKERS": "4"}, files=files).origins
    assert origins == {
        "limit": Origin("flag", "--limit"),
        "workers": Origin("env", "APP_WORKERS"),
        "image": Origin("file", "d.toml"),
        "tags": Origin("file", "c.yaml", 4),
        "leader.namespace": Origin("file", "c.yaml", 3),
        **dict.fromkeys(
            ["labels", "leader.lease_duration", "rate_limit.max_burst", "tls.cert", "tls.verify"],
            Origin("default"),
        ),
    }


def test_a_bad_value_counts_even_when_overridden():
    assert problems(FLAGS, "--limit=1", files={"c.yaml": "limit: x"}) == [
        'file c.yaml:1: limit: "x" is not an integer; write a whole number, such as 10'
    ]


def test_required():
    flags = app(cluster=str, tls=Tls)
    assert load(flags, "--tls-cert=c", env={"APP_CLUSTER": "east"}).config.cluster == "east"
    assert problems(flags) == [
        "cluster: required, but not set; set --cluster, APP_CLUSTER or the key cluster",
        "tls.cert: required, but not set; set --tls-cert, APP_TLS_CERT or the key tls.cert",
    ]
    assert len(problems(FLAGS, "--no-tls-verify")) == 1


def test_load_sees_only_what_it_is_given(monkeypatch):
    monkeypatch.setenv("APP_LIMIT", "1")
    monkeypatch.setattr("sys.argv", ["app", "--workers=1"])
    assert FLAGS.load().config == Args()
    assert FLAGS.parse() == Args(limit=1, workers=1)
    assert FLAGS.parse(argv=()) == Args(limit=1)


def test_defaults_instance():
    flags = FlagSet(Args, "app", defaults=Args(limit=1, tls=Tls("c"), leader=Leader("mine")))
    config = load(flags, "--leader-lease-duration=9s", "--no-tls-verify").config
    assert config == Args(limit=1, tls=Tls("c", False), leader=Leader("mine", NINE))


@attrs.frozen(cache_hash=True)
class Derived:
    name: str = attrs.field(default="a", converter=lambda text: f"<{text}>")
    low: int = 1
    high: int = attrs.Factory(lambda self: self.low * 2, takes_self=True)
    span: int = attrs.field(init=False)

    def __attrs_post_init__(self):
        object.__setattr__(self, "span", self.high - self.low)


@pytest.mark.parametrize(
    ("default", "expected"),
    [
        (Derived(), Derived(low=5)),
        (attrs.Factory(Derived), Derived(low=5)),
        (Derived(name="b"), Derived(name="b", low=5)),
        (attrs.Factory(lambda: Derived(name="b", high=7)), Derived(name="b", low=5, high=7)),
    ],
)
def test_no_converter_runs_twice_and_no_derived_default_goes_stale(default, expected):
    section = load(app(pool=(Derived, default)), "--pool-low=5").config.pool
    assert section == expected
    assert hash(section) == hash(expected)


def test_a_default_instance_that_cannot_be_varied_is_refused():
    @attrs.frozen
    class Pool:
        size: int = 1
        client: Annotated[object, Flag(skip=True)] = attrs.Factory(lambda s: object(), True)

    with pytest.raises(DeclarationError, match=r"Pool\.client.*attrs\.Factory\(Pool\)"):
        app(pool=(Pool, Pool()))


def test_a_section_may_take_its_default_from_its_parent():
    made = attrs.Factory(lambda self: Leader(namespace=self.name), takes_self=True)
    flags = app(name=(str, "a"), leader=(Leader, made))
    assert load(flags, "--name=b", "--leader-lease-duration=9s").config.leader == Leader("b", NINE)


Budget = settings(
    low=(Annotated[int | None, Flag(exclusive="budget")], 1),
    tls=(Annotated[Tls | None, Flag(exclusive="budget")], None),
    off=(Annotated[bool, Flag(exclusive="budget")], False),
)


@pytest.mark.parametrize(
    ("argv", "env", "text", "expected"),
    [
        ([], {}, "", (1, None, False)),
        (["--off"], {}, "", (None, None, True)),
        (["--low=0"], {"APP_OFF": "true"}, "tls: {verify: no}", (0, None, False)),
        (["--no-off", "--low="], {}, "tls: {cert: c}", (None, Tls("c"), False)),
        (["--no-off"], {}, "", (1, None, False)),
        ([], {}, "low: 2\ntls: null\noff: false", (2, None, False)),
    ],
)
def test_exclusive(argv, env, text, expected):
    config = load(app(Budget), *argv, env=env, files={"c.yaml": text}).config
    assert (config.low, config.tls, config.off) == expected


def test_two_of_a_group_in_one_source():
    assert problems(app(Budget), "--off", env={"APP_LOW": "1", "APP_TLS_CERT": "c"}) == [
        "env APP_TLS_CERT: cannot be set together with APP_LOW; keep one"
    ]


def test_merge():
    default = {"a": 1, "b": 2}
    flags = app(x=(Annotated[dict[str, int] | None, Flag(merge=True)], default))
    files = {"c.yaml": "x: {b: null, c: 3, d: 0}"}
    loaded = load(flags, "--x=d=4", '--x={"c": null}', env={"APP_X": "e=5"}, files=files)
    assert loaded.config.x == {"a": 1, "d": 4, "e": 5}
    assert default == {"a": 1, "b": 2}
    assert load(flags, "--x=d=4", files={"c.yaml": "x: null"}).config.x == {"d": 4}
    for later in ("x: null", "x: {c: null}", "x: {c: 1}"):
        assert len(problems(flags, files={"a.yaml": "x: {c: bad}", "b.yaml": later})) == 1


def test_deprecated():
    flags = app(x=(Annotated[int, Flag(deprecated="use --y")], 1))
    assert warnings(load(flags)) == []
    loaded = load(flags, "--x=2", "--x=3")
    assert (loaded.config.x, warnings(loaded)) == (3, ["flag --x: deprecated: use --y"])


def test_loads_on_several_threads_keep_apart():
    results = {}

    def work(number):
        flags = FLAGS if number % 2 else FlagSet(Args, "app")
        argv = [f"--limit={number}", f"--tags={number}"]
        results[number] = [flags.load(argv).config for _ in range(200)]

    threads = [threading.Thread(target=work, args=[number]) for number in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {n: [Args(limit=n, tags=[str(n)])] * 200 for n in range(6)}
