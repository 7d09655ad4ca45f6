"""A real API server and `Resource.read` must not disagree."""

import contextlib
import copy
import itertools
import json
import random
import re
from collections import Counter
from typing import Annotated, Literal

import pytest
import yaml
from generated import Container, Field, Leaf, Program, seeds
from support import EXAMPLES, places, settings, wait_for

from flagkit import ConfigError, DeclarationError, Flag, Quantity, Resource


def bounded(hint, options, *rest):
    return Leaf(f"Annotated[{hint}, Flag({options})]", *rest)


# The inputs lie on both sides of each limit.
SECOND, GIBI = ["timedelta(seconds=5)"], ["Quantity.parse('1Gi')"]
LEAVES = [
    Leaf("int", ["1", "7"], [0, -5, 2**63 - 1, 2.0]),
    Leaf("bool", ["True", "False"], [True, False]),
    Leaf("float", ["0.5", "1"], [1e-3, 2, 1e300]),
    Leaf("str", ["'a'", "''"], ["off", "", " x\n", "<no value>", "${HOME}", "db://u:pw@h", "null"]),
    Leaf("Mode", ["Mode.ON"], ["on", "off", "off"]),
    Leaf("Literal[', ', ' ']", ["' '"], [", ", " "]),
    Leaf("Literal[1, 2]", ["1"], [1, 2]),
    Leaf("Literal['a', 1]", ["'a'"], [1, "a"]),
    Leaf("Path", ["Path('~/a')"], ["~/b", "$PWD/c", "/d"]),
    Leaf("timedelta", SECOND, ["90m", "0", "-1.5h", "1ms500us", "2562047h", "2562048h", "1ns"]),
    Leaf("Quantity", GIBI, ["250m", 2, "-1.5Ki", "1e3", "9Ei"]),
    Leaf("IntOrPercent", ["IntOrPercent(1)"], ["25%", 3, "150%", 2**31 - 1]),
    Leaf(
        "Selector",
        ["Selector.parse('a=b')"],
        [
            {},
            {"matchLabels": {"a": "1"}},
            {"matchExpressions": [{"key": "a", "operator": "Exists"}]},
        ],
    ),
    Leaf("int | Literal['auto']", ["1", "'auto'"], ["auto", 5]),
    Leaf("set[int]", ["{1}"], [[1, 2], []]),
    Leaf("tuple[int, int]", ["(1, 2)"], [[3, 4]]),
    Leaf("list[int | None]", ["[None]"], [[1, None]]),
    Leaf("dict[int, bool]", ["{1: True}"], [{"-2": False}, {}]),
    Leaf("dict[Mode, str | None]", ["{}"], [{"on": None, "off": "a"}]),
    bounded("int", "min=1, max=9", ["1"], [1, 9, 5, 5, 10]),
    bounded("float", "min=0.5, max=1.5", ["1.0"], [0.5, 1, 1.5, 1, 0]),
    bounded(
        "str", r"min_length=1, max_length=2, pattern=r'^\S+$'", ["'a'"], ["é😀", "b", "\v", "a\n"]
    ),
    bounded("timedelta", "min='1s', max='1h'", SECOND, ["1s", "60m", "5m", "1h1us", "999ms"]),
    bounded("timedelta", "unit='m', min='90s'", ["timedelta(hours=1)"], [2, "90s", "1h", 1, 2**40]),
    bounded("Quantity", "min='1Mi', max='1Gi'", GIBI, ["1024Mi", 2**20, "5M", "1025Mi", "1M"]),
    bounded(
        "IntOrPercent", "min=1, max='100%'", ["IntOrPercent(1)"], [200, "0%", "100%", "101%", 0]
    ),
    bounded("list[Quantity]", "min_length=1, max_length=2", [f"[{GIBI[0]}]"], [[1], ["1k", 2], []]),
    Leaf("dict[Annotated[str, Flag(pattern='^a')], int]", ["{}"], [{"ab": 1}, {}, {"b": 1}]),
]
WHOLE_FIELDS = [
    Leaf("Gates", ["Gates()", "Gates(Fast=True)"], [{"Safe": False}, {"AllAlpha": True}]),
    Leaf("str", ["'A'"], ["B", "c"], "converter=str.lower"),
    Leaf("int", ["1"], [2], "repr=False"),
    Leaf("list[int]", ["()"], [[1]]),
]
JUNK = [None, None, None, "", "x", "30", 30, -1, 0.5, True, [], [None], {}, {"unknown": 1}]


def resource_program(seed):
    program = Program(
        seed, leaves=LEAVES, whole_fields=WHOLE_FIELDS, post_inits=("fills",), commands=False
    )
    rng = program.rng
    for cls in program.classes:
        if cls.fields[-1].name == "kind" and rng.random() < 0.5:
            leaf = rng.choice(LEAVES)  # The members of a union may each have this key.
            cls.fields.append(Field("namespace", leaf, rng.choice([None, leaf.value(rng)])))
        rivals = [field for field in cls.fields if "exclusive" in field.options]
        if rivals and rng.random() < 0.2:
            rng.choice(rivals).default = None
        # A list or a map that is bounded leaves room for the rules on its items.
        for field in cls.fields:
            if (
                isinstance(field.type, Container)
                and "merge" not in field.options
                and rng.random() < 0.7
            ):
                field.options = field.options | {"max_length": 2}
    return program


def spec_for(program):
    rng = program.rng
    data = json.loads(json.dumps(program.data()).replace('"my_f', '"myF'))
    if data and rng.random() < 0.8:
        table, key = rng.choice(list(places(data)))
        if rng.random() < 0.25:
            del table[key]
        else:
            table[key] = copy.deepcopy(rng.choice(JUNK))
    if rng.random() < 0.25:  # This may set two rivals, or a key of another member.
        other = json.loads(json.dumps(program.data()).replace('"my_f', '"myF'))
        data = overlay(other, data)
    return data


def overlay(below, above):
    if not (isinstance(below, dict) and isinstance(above, dict)):
        return above
    return below | {key: overlay(below.get(key), item) for key, item in above.items()}


def test_the_server_and_read_agree(cluster):
    defined, seen = [], Counter()
    for seed in seeds(100):
        program = resource_program(seed)
        try:
            names = vars(program.run())
            for field in (field for cls in program.classes for field in cls.fields):
                eval(field.default or "None", names)
        except (DeclarationError, TypeError):
            continue  # A default instance lacks a field that became required.
        resource = Resource(names[program.root.hint], f"g{seed % 10}.example.com/v1", f"Kind{seed}")
        text = resource.docs("crd")
        defined.append((program, resource, text, cluster.define(text)))

    for program, resource, text, path in defined:
        crd = yaml.safe_load(text)["spec"]
        head = {
            "apiVersion": f"{crd['group']}/v1",
            "kind": crd["names"]["kind"],
            "metadata": {"name": "a"},
        }

        def admit(spec, validation, head=head, path=path):
            query = f"?dryRun=All&fieldValidation={validation}"
            status, answer = cluster.request("POST", path + query, head | {"spec": spec})
            assert status in (201, 400, 422), answer
            return answer["spec"] if status == 201 else None, answer.get("message")

        is_whole = "does not check" not in text
        seen["whole CRDs"] += is_whole
        for _ in range(16):
            spec = spec_for(program)
            story = program.source().partition("def put")[2], spec
            stored, _ = admit(spec, "Ignore")
            seen["refused" if stored is None else "admitted"] += 1
            try:
                instance = resource.read(spec)
            except ConfigError as error:
                assert stored is None or not is_whole, (error, *story)
                continue
            if stored is not None:
                assert resource.read(stored) == instance, (stored, *story)
            written = resource.write(instance)
            again, refusal = admit(written, "Strict")
            assert again is not None, (refusal, written, *story)
            assert resource.write(resource.read(again, strict=True)) == written, (written, *story)
    third = (seen["refused"] + seen["admitted"]) / 3
    assert (
        min(seen["refused"], seen["admitted"]) > third and seen["whole CRDs"] > len(defined) * 0.6
    ), seen
    print(seen, len(defined))


@pytest.fixture(scope="module")
def examples(cluster):
    for name in ("disruption_budget", "embedded_cluster"):
        cluster.define((EXAMPLES / f"reference/{name}.crd.yaml").read_text())
    return cluster


@pytest.mark.parametrize("name", ["disruption_budget", "embedded_cluster"])
def test_each_sample_is_admitted(examples, name):
    result = examples.kubectl("apply", "-f", EXAMPLES / f"config/{name}.resource.yaml")
    assert result.returncode == 0, result.stderr


def test_kubectl_explains_a_field(examples):
    def explained():
        return examples.kubectl("explain", "budget.spec.minAvailable").stdout

    wait_for(lambda: "The pods that must stay up." in explained(), seconds=60, pause=0.5)


def test_the_server_refuses_two_rivals_in_our_words(examples):
    text = (EXAMPLES / "config/disruption_budget.resource.yaml").read_text() + "  maxUnavailable: 1"
    result = examples.kubectl("apply", "--dry-run=server", "-f", "-", input=text)
    assert "minAvailable cannot be set together with maxUnavailable; keep one" in result.stderr


def dry_run(cluster, resource):
    """Have the server judge a CRD, and return its notices."""
    text = resource.docs("crd")
    path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All"
    cluster.call("POST", path, yaml.safe_load(text))
    return re.findall("(?m)^# The API server does not check (.*)", text)


def resource_of(**fields):
    return Resource(settings("Spec", **fields), "example.com/v1", "Thing")


def test_a_rule_that_costs_too_much_is_left_out_until_the_list_is_bounded(cluster):
    sizes = list[Annotated[Quantity, Flag(max="1Gi")]]
    [notice] = dry_run(cluster, resource_of(sizes=sizes))
    assert notice.startswith('spec.sizes[]: the rule "is too high') and "max_length" in notice
    assert dry_run(cluster, resource_of(sizes=Annotated[sizes, Flag(max_length=50)])) == []


@pytest.mark.parametrize("most", [None, 1000, 100_000, 170_000, 320_000, 1_300_000, 2_400_000])
def test_no_number_of_rules_goes_over_the_budget(cluster, most):
    names = vars(Program(0).run())
    leaves = [eval(leaf.hint, names) for leaf in LEAVES]
    rivals = {key: (Annotated[bool, Flag(exclusive="g")], False) for key in ("a", "b", "in_")}
    members = [
        settings(f"M{at}", kind=Literal[f"a-tag-of-some-length-{at}"], value=leaf, **rivals)
        for at, leaf in enumerate(leaves[9:12] + leaves[22:26])
    ]
    items = [*leaves, *members, *(one | other for one, other in itertools.combinations(members, 2))]
    for hints in [*([item] for item in items), items]:
        fields = {
            f"f{at}": Annotated[list[hint], Flag(max_length=most)] for at, hint in enumerate(hints)
        }
        assert all(
            "x-kubernetes" not in notice for notice in dry_run(cluster, resource_of(**fields))
        )


def test_a_pattern_that_go_cannot_read_is_left_out(cluster):
    pieces = [*"a.$^|*+?()[]{},-é", "(?:", "(?=", "(?i)", "(?P<n>", "{2}", "{,2}", "{40}", "{02}"]
    pieces += ["[a-z]", "[^]]", "[[:alpha:]]", *(f"\\{letter}" for letter in "dsSbAZ1.-u é")]
    rng, fields = random.Random(0), {}
    for at in range(4000):
        hint = Annotated[str, Flag(pattern="".join(rng.choices(pieces, k=rng.randint(1, 7))))]
        with contextlib.suppress(DeclarationError, FutureWarning, DeprecationWarning):
            resource_of(x=hint)
            fields[f"f{at}"] = hint
    notices = dry_run(cluster, resource_of(**fields))
    assert 100 < len(notices) < len(fields) / 2
