"""Go's answer in every case, or a departure that docs/go.md lists."""

import argparse
import copy
import json
import re
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from math import ceil, floor
from typing import Annotated, Any

import pytest
from support import ROOT, app

from flagkit import (
    ConfigError,
    FeatureGates,
    Flag,
    Gate,
    IntOrPercent,
    Quantity,
    Selector,
    merge_patch,
)

REFUSED = "refused"
FRIENDLY_BOOLS = {"true": True, "t": True, "yes": True, "y": True, "on": True, "1": True}
FRIENDLY_BOOLS |= {"false": False, "f": False, "no": False, "n": False, "off": False, "0": False}


def cases(name):
    path = ROOT / "tests" / "conformance" / f"{name}.jsonl"
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def compare(name, expected, actual):
    """Lists every case that differs, rather than the first."""
    found = [(case, expected(case), actual(case)) for case in cases(name)]
    assert len(found) >= 150
    assert [row for row in found if row[1] != row[2]] == []


def value_of(flags, *texts):
    try:
        return flags.load([f"--x={text}" for text in texts]).config.x
    except ConfigError:
        return REFUSED


def attempt(parse, text):
    try:
        return parse(text)
    except ValueError:
        return REFUSED


def microseconds(nanoseconds):
    cut = int(Fraction(nanoseconds, 1000))
    return REFUSED if nanoseconds and not cut else timedelta(microseconds=cut)


# Go refuses space around a value, and flagkit drops it.
PADDED_DURATIONS = {
    "30s": timedelta(seconds=30),
    "9\u03bcs": timedelta(microseconds=9),
    "82555m8m": timedelta(minutes=82563),
    "832ms186h": timedelta(hours=186, milliseconds=832),
}
PADDED_SCALARS = {
    "true": True,
    "0": False,
    "5": 5,
    "41": 41,
    "1.5": 1.5,
    "65.4806": 65.4806,
    "7.2": 7.2,
}


def test_durations():
    flags = app(x=timedelta)
    scale = {"ns": 1, "ms": 10**6, "s": 10**9, "m": 60 * 10**9, "h": 3600 * 10**9}

    def expected(case):
        text, quirks = case["in"], case.get("quirks", [])
        if text != text.strip():
            return PADDED_DURATIONS[text.strip()]
        if "error" in case or "overflow-wraps" in quirks:
            return REFUSED
        if "float-fraction" in quirks:
            parts = re.findall(r"([0-9.]+)([^0-9.]+)", text)
            exact = sum(int(Fraction(Decimal(n)) * scale.get(unit, 1000)) for n, unit in parts)
            return microseconds(-exact if text.startswith("-") else exact)
        return microseconds(case["ns"])

    compare("duration", expected, lambda case: value_of(flags, case["in"]))


def test_scalars():
    flags = {cls.__name__: app(x=cls) for cls in (bool, int, float)}

    def expected(case):
        text, kind = case["in"], case["type"]
        if "quirks" in case and not str(case.get("out")).endswith("Inf"):
            return REFUSED
        if "out" in case:
            return repr(float(case["out"]) if kind == "float" else case["out"])
        if text != text.strip():
            return repr(PADDED_SCALARS[text.strip()])
        if kind == "bool" and text.lower() in FRIENDLY_BOOLS:
            return repr(FRIENDLY_BOOLS[text.lower()])
        return {"1.0": "1", "1e3": "1000"}.get(text, REFUSED) if kind == "int" else REFUSED

    def actual(case):
        value = value_of(flags[case["type"]], case["in"])
        return value if value is REFUSED else repr(value)

    compare("scalars", expected, actual)


PFLAG = app(
    None,
    {"allow_positionals": True},
    revision_limit=(int, 50),
    concurrent_reconciles=(Annotated[int, Flag(short="c")], 4),
    oam_spec_ver=(str, "v0.3"),
    name=(Annotated[str, Flag(short="n")], ""),
    depend_check_wait=(timedelta, timedelta(seconds=30)),
    qps=(float, 50),
    autogen=(bool, True),
    debug=(Annotated[bool, Flag(short="d")], False),
    quiet=(Annotated[bool, Flag(short="q")], False),
    namespaces=(list[str], ["default"]),
    ports=(list[int], []),
    labels=(dict[str, str], {}),
)

# Where Go refuses and flagkit reads a friendly form, and the reverse.
ARGV_DEPARTURES = {
    "--ports=": {"ports": []},
    "--labels=": {"labels": {}},
    "--debug=yes": {"debug": True},
    "--no-autogen": {"autogen": False},
    "--ports=80, 443": {"ports": [80, 443]},
    "--ports=0x50": {"ports": [80]},
    "--ports=1_0": {"ports": [10]},
    '--ports="80"': {"ports": [80]},
    "--revision-limit=1.0": {"revision-limit": 1},
    "--revision-limit= 5": {"revision-limit": 5},
    "--debug --debug=yes": {"debug": True},
    "--concurrent-reconciles=1e2": {"concurrent-reconciles": 100},
    "--quiet=tRue -dd=TRUE": {"debug": True, "quiet": True},
    "--concurrent-reconciles 5  --depend-check-wait 3.85h": {
        "concurrent-reconciles": 5,
        "depend-check-wait": timedelta(hours=3.85),
    },
    "-dqd --revision-limit 5 ": {"revision-limit": 5, "debug": True, "quiet": True},
    "--quiet=yes -qnkube-system --quiet=f --namespaces my_app": {
        "name": "kube-system",
        "quiet": False,
        "namespaces": ["my_app"],
    },
    "-debug": {"debug": True},
    "-quiet": {"quiet": True},
    "-qps 5": {"qps": 5.0},
    "-revision-limit=5": {"revision-limit": 5},
    "-debug --depend-check-wait 5m5s": {"debug": True, "depend-check-wait": timedelta(seconds=305)},
    "-quiet a b": ({"quiet": True}, ["a b"]),
    "-quiet --concurrent-reconciles=135": {"quiet": True, "concurrent-reconciles": 135},
    "--namespaces=a,": {"namespaces": ["a"]},
    "--namespaces=,": {"namespaces": [""]},
    "--ports=80,": {"ports": [80]},
    "--labels=a=1,b=2,": {"labels": {"a": "1", "b": "2"}},
    "--namespaces=[a,b]": REFUSED,
    "--ports=010": REFUSED,
    "--depend-check-wait=1ns": REFUSED,
}


# Go takes any word as a flag's value, and any text with one "=" as a pair. flagkit refuses all such
# cases but these, in which the value cannot be a flag and the pair is in quotes.
UNAMBIGUOUS = [
    "--name -x",
    "--qps -Inf",
    '--debug --qps=Inf --labels=tier=a,"a=a" --qps 5e3',
    "--namespaces -a,-b",
    "--labels -k=v",
    "-q --oam_spec_ver -x --autogen",
    '--labels=env=api,env=kube-system --labels="tier=p""q" --depend-check-wait=-7.5h',
]


def pflag_result(loaded):
    given = [path for path, origin in loaded.origins.items() if origin.kind == "flag"]
    return {p.replace("_", "-"): getattr(loaded.config, p) for p in given}, loaded.positionals


@pytest.mark.parametrize("host", [None, argparse.ArgumentParser()], ids=["alone", "in a host"])
def test_argv(host):
    def expected(case):
        departure = ARGV_DEPARTURES.get(" ".join(case["argv"]))
        if departure:
            return (departure, []) if isinstance(departure, dict) else departure
        if "error" in case or ("quirks" in case and " ".join(case["argv"]) not in UNAMBIGUOUS):
            return REFUSED
        convert = {
            "qps": float,
            "depend-check-wait": microseconds,
            "namespaces": lambda items: [item.strip() for item in items],
            "labels": lambda pairs: {
                k.lstrip(): v.rstrip().replace('""', '"') for k, v in pairs.items()
            },
        }
        return {k: convert.get(k, lambda v: v)(v) for k, v in case["values"].items()}, case["args"]

    def actual(case):
        try:
            if host:
                return pflag_result(PFLAG.parse_detailed(case["argv"], {}, parser=host))
            return pflag_result(PFLAG.load(case["argv"]))
        except (ConfigError, SystemExit):
            return REFUSED

    compare("argv", expected, actual)


def exact_quantity(text):
    number, suffix = re.fullmatch(r"([-+0-9.]+)(.*)", text).groups()
    if suffix.endswith("i"):
        factor = Fraction(1024) ** ("KMGTPE".index(suffix[0]) + 1)
    else:
        power = int(suffix[1:]) if len(suffix) > 1 else 3 * "num kMGTPE".index(suffix or " ") - 9
        factor = Fraction(10) ** power
    return Fraction(Decimal(number)) * factor


def test_quantities():
    def away(amount):
        return ceil(amount) if amount > 0 else floor(amount)

    for case in cases("quantity"):
        quirks, quantity = set(case.get("quirks", ())), attempt(Quantity.parse, case["in"])
        if "error" in case or quirks & {"no-digits", "exponent-wraps"}:
            assert quantity is REFUSED, case
            continue
        exact = exact_quantity(case["in"])
        assert (quantity.value, quantity.milli_value) == (away(exact), away(exact * 1000)), case
        assert Quantity.parse(str(quantity)) == quantity, case
        if not quirks & {"negative-scaling", "clamped"}:
            assert case.get("value", quantity.value) == quantity.value, case
            assert case.get("milli", quantity.milli_value) == quantity.milli_value, case
        if not quirks - {"negative-scaling"}:
            assert str(quantity) == case["str"], case


def test_int_or_percent():
    def expected(case):
        quirks = case.get("quirks", [])
        if "error" in case or "negative" in quirks:
            return REFUSED
        if "float-rounding" in quirks:
            exact = Fraction(int(case["in"][:-1]) * case["total"], 100)
            return ceil(exact), floor(exact)
        return case["up"], case["down"]

    def actual(case):
        value = attempt(IntOrPercent.parse, case["in"])
        if value is REFUSED:
            return value
        return tuple(value.scaled(case["total"], round_up=up) for up in (True, False))

    compare("intorpercent", expected, actual)


def test_selectors():
    label_sets = [
        {},
        {"app": "web", "env": "prod", "tier": "frontend"},
        {"app": "db", "env": "dev", "replicas": "3"},
        {"app": "web", "env": "", "replicas": "10"},
        {"app.kubernetes.io/name": "vela", "env": "staging", "replicas": "many"},
        {"app": "Web", "in": "notin", "tier": "backend", "replicas": "007"},
    ]

    def actual(case):
        selector = attempt(Selector.parse, case["in"])
        if selector is REFUSED:
            return selector
        return str(selector), [selector.matches(labels) for labels in label_sets]

    compare("selector", lambda c: REFUSED if "error" in c else (c["str"], c["matches"]), actual)


class Gates(FeatureGates):
    AlphaA = Gate("alpha", default=False)
    BetaB = Gate("beta", default=True)
    BetaC = Gate("beta", default=False)
    GaD = Gate("ga", default=True, locked=True)
    OldE = Gate("deprecated", default=False)


# Go refuses yes and no, and lets the first AllAlpha win. Each row has the gates that are then on.
GATE_DEPARTURES = {
    "AllAlpha=true|AllAlpha=false": "BetaB",
    "AllBeta=false,AllAlpha=false| AllBeta=false, AllAlpha=TRUE,BetaC=true": "AlphaA BetaC",
    "AlphaA=yes": "AlphaA BetaB",
    "OldE=no,AllAlpha=true|AlphaA=true,AllBeta= true, AllBeta=no": "AlphaA",
    "AllBeta=no,BetaC=true|OldE=true,AllBeta=true": "BetaB BetaC OldE",
    "OldE=false,BetaC=true, AllAlpha=no": "BetaB BetaC",
    "BetaB=false,AllBeta=no": "",
    "AllAlpha=1,BetaB=t|BetaC=no|AllAlpha=true": "AlphaA BetaB",
    "AllBeta=True|AlphaA=no": "BetaB BetaC",
    "AllBeta =t,AllAlpha=FALSE|BetaB=false,BetaB=no": "BetaC",
    "AlphaA=no,GaD=True,AllAlpha=true|BetaB=false|OldE=true, AllBeta=no,AllAlpha=True": "OldE",
}


def test_feature_gates():
    flags = app(x=(Gates, Gates()))

    def expected(case):
        on = GATE_DEPARTURES.get("|".join(case["in"]))
        if on is not None:
            return Gates(**{name: name in on for name in ("AlphaA", "BetaB", "BetaC", "OldE")})
        return REFUSED if "error" in case else Gates(**case["enabled"])

    compare("featuregates", expected, lambda case: value_of(flags, *case["in"]))


@pytest.mark.parametrize("through_a_setting", [False, True])
def test_merge_patch(through_a_setting):
    def actual(case):
        before = copy.deepcopy(case)
        if through_a_setting:
            flags = app(x=(Annotated[dict[str, Any], Flag(merge=True)], case["doc"]))
            merged = value_of(flags, json.dumps(case["patch"]))
        else:
            merged = merge_patch(case["doc"], case["patch"])
        assert case == before
        return json.dumps(merged, sort_keys=True)

    compare("mergepatch", lambda case: json.dumps(case["out"], sort_keys=True), actual)
