"""Last release's flags, variables and keys."""

from typing import Annotated

import pytest
from support import app, load, problems, settings, warnings, write

from flagkit import Flag, Secret

Kim = settings("Kim", image=(str, ""), multi_zone=(bool, True), token=(Secret | None, None))
Broker = settings("Broker", kim=(Kim, Kim()), timeout=(int, 1))
Args = settings(
    broker=(Broker, Broker()),
    url_prefix=(str, ""),
    tags=(Annotated[dict[str, str], Flag(merge=True)], {}),
)
FLAGS = app(
    Args,
    {
        "key_style": "camel",
        "renamed": {
            "prov": "broker.kim",
            "prov.prov_timeout": "broker.timeout",
            "broker.wait": "broker.timeout",
            "legacy.picture": "broker.kim.image",
            "labels": "tags",
        },
        "removed": {"prov.nodes": "no nodes", "legacy": "all gone", "url": "no URL"},
    },
)
IMAGE = Broker(kim=Kim(image="a"))
GONE = "removed, and ignored:"


@pytest.mark.parametrize(
    ("given", "broker", "warning"),
    [
        ("--prov-image=a", IMAGE, "renamed; use --broker-kim-image"),
        ("APP_PROV_IMAGE=a", IMAGE, "renamed; use APP_BROKER_KIM_IMAGE"),
        ("prov: {image: a}", IMAGE, "prov.image: renamed; use broker.kim.image"),
        ("legacy: {picture: a}", IMAGE, "legacy.picture: renamed; use broker.kim.image"),
        ("--legacy-picture a", IMAGE, "renamed; use --broker-kim-image"),
        (
            "--no-prov-multi-zone",
            Broker(kim=Kim(multi_zone=False)),
            "renamed; use --no-broker-kim-multi-zone",
        ),
        (
            "prov: {token_file: pw}",
            Broker(kim=Kim(token=Secret("pw"))),
            "prov.token_file: renamed; use broker.kim.tokenFile",
        ),
        ("APP_PROV_PROV_TIMEOUT=2", Broker(timeout=2), "renamed; use APP_BROKER_TIMEOUT"),
        ("broker: {wait: 2}", Broker(timeout=2), "broker.wait: renamed; use broker.timeout"),
        *[
            (given, Broker(), f"{GONE} no nodes")
            for given in ("--prov-nodes", "--prov-nodes=3", "--prov-nodes -3", "APP_PROV_NODES=3")
        ],
        ("prov: {nodes: [3]}", Broker(), f"prov.nodes: {GONE} no nodes"),
        ("--legacy-a-b x", Broker(), f"{GONE} all gone"),
        ("APP_LEGACY_A_B=x", Broker(), f"{GONE} all gone"),
        ("legacy: {a: {b: x}}", Broker(), f"legacy.a: {GONE} all gone"),
    ],
)
def test_an_old_name_works_with_one_warning(given, broker, warning):
    write("pw", "pw")
    if given.startswith("--"):
        loaded = load(FLAGS, *given.split(), "--url-prefix=p")
    elif given.startswith("APP_"):
        loaded = load(FLAGS, "--url-prefix=p", env=dict([given.split("=")]))
    else:
        loaded = load(FLAGS, "--url-prefix=p", files={"c.yaml": given})
    assert loaded.config == Args(broker=broker, url_prefix="p")
    assert [w.message for w in loaded.warnings] == [warning]


def test_an_old_name_keeps_its_sources_rank():
    assert load(FLAGS, "--prov-image=a", env={"APP_BROKER_KIM_IMAGE": "b"}).config.broker == IMAGE


def test_old_and_new_in_one_source():
    assert len(warnings(load(FLAGS, "--broker-wait=0x10", "--broker-timeout=16"))) == 1
    assert load(FLAGS, "--labels=a=1", "--tags=a=1").config.tags == {"a": "1"}
    assert problems(
        FLAGS, "--broker-timeout=2", "--broker-wait=3", "--labels=a=1", "--tags=a=2"
    ) == [
        "flag --broker-timeout: --broker-wait gives it another value; keep one",
        "flag --tags: --labels gives it another value; keep one",
    ]


def test_a_removed_flag_swallows_no_other_flag():
    flags = app(None, {"removed": {"old": "gone"}}, x=(Annotated[int, Flag(short="x")], 1))
    assert load(flags, "--old", "-x5").config.x == 5


def test_a_typo_is_still_a_typo():
    found = problems(FLAGS, "--url-prefx=a", "--prov-imge=a", files={"c.yaml": "prov: {imge: a}"})
    assert ["unknown" in problem for problem in found] == [True] * 3


def test_old_and_new_names_of_a_merged_map_of_objects():
    pool = settings("Pool", size=(int, 1))
    merged = Annotated[dict[str, pool], Flag(merge=True)]
    flags = app(None, {"renamed": {"groups": "pools"}}, pools=(merged, {}))
    old = '--groups={"a": {"size": 16}}'
    assert load(flags, old, '--pools={"a": {"size": "0x10"}}').config.pools == {"a": pool(size=16)}
    assert "another value" in problems(flags, old, '--pools={"a": {"size": 2}}')[0]
    assert load(flags, old, env={"APP_POOLS": '{"b": {}}'}).config.pools.keys() == {"a", "b"}
