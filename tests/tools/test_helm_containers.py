"""Which containers `flagkit check` takes."""

import re
import shlex

import pytest
import yaml
from manifests import thing
from support import app, write

FLAGS = app(workers=(int, 4))


def container(name, image="other", *args, command=None):
    return {"name": name, "image": image, "args": list(args), "command": command}


def workload(name, *containers, init=(), kind="Deployment", hook=None):
    spec = {"containers": list(containers), "initContainers": list(init)}
    document = thing(kind, name, spec={"template": {"spec": spec}})
    document["metadata"]["annotations"] = hook and {"helm.sh/hook": hook}
    return document


def custom(kind, name, *containers, under=()):
    spec = {"template": {"spec": {"containers": list(containers)}}}
    for key in reversed(under):
        spec = [spec] if key == "[]" else {key: spec}
    return thing(kind, name, spec=spec) | {"apiVersion": "example.com/v1"}


@pytest.fixture
def check(cli):
    def run(documents, *options):
        file = write("m.yaml", yaml.safe_dump_all(documents))
        return cli("check", f"{__name__}:FLAGS", file, *options)

    return run


def checked(output):
    return re.findall(r"(?m)/(\w+), container (\w+): (?:ok, .*|\d+ problems?)$", output)


PROXY = container("proxy", "envoy", "--workers=auto")
SETUP = container("setup", "a", command=["cp"])
CHARTS = {
    "by the container's name": [workload("w", container("app", "a"), PROXY)],
    "by the command": [workload("w", container("main", "a", command=["/bin/app"]), PROXY)],
    "by args[0], in a shared image": [
        workload("w", container("main", "all", "/usr/bin/app", "--workers=1")),
        workload("x", container("server", "all", "/usr/bin/server", "--port=1")),
    ],
    "by what kopf runs": [
        workload("w", container("main", "all", command=["kopf", "run", "/src/app.py"])),
        workload("x", container("other", "all", command=["kopf", "run", "/src/other.py"])),
    ],
    "by the image": [workload("w", container("main", "r:5000/o/app:1@sha256:a"), PROXY)],
    "as the only one": [workload("w", container("main", "a", "/manager"), init=[SETUP])],
    "as an init container, by its name": [workload("w", PROXY, init=[container("app", "a")])],
    "as an init container, by its image": [workload("w", PROXY, init=[container("i", "r/app")])],
    "before an init container": [workload("w", container("m", "app"), init=[container("app")])],
    "as the only one of a built-in kind": [
        workload("w", container("main", "a")),
        custom("Rollout", "x", PROXY),
    ],
    "beside a test hook": [
        workload("w", container("main", "a")),
        workload("x", container("app", "busybox"), kind="Job", hook="post-install, test"),
    ],
    "whatever flags others pass": [workload("w", container("app", "a")), workload("x", PROXY)],
}


@pytest.mark.parametrize("chart", CHARTS.values(), ids=CHARTS)
def test_it_finds_the_one_container(check, chart):
    status, output = check(chart, "--strict")
    assert (status, [name for name, _ in checked(output)]) == (0, ["w"])
    assert output.count(": skipped; to check it, pass --container ") == 1


def test_the_same_start_elsewhere_is_checked_too(check):
    ours = workload("w", container("app", "a"), init=[container("migrate", "a", "--wrokers=1")])
    status, output = check([ours, workload("x", container("copy", "a", command=["cp"]))])
    assert (status, checked(output)) == (1, [("w", "migrate"), ("w", "app")])


def test_a_skipped_container_that_looks_like_ours_gets_a_warning(check):
    other = container("worker", "a", "--workers=2", command=["/worker"])
    chart = [workload("w", container("app", "a")), workload("x", other)]
    assert "container worker: warning: skipped" in check(chart)[1]
    assert [check(chart, *o)[0] for o in ([], ["--strict"], ["--strict", "--workload=w"])] == [
        0,
        1,
        0,
    ]


@pytest.mark.parametrize(
    "chart",
    [
        [workload("w", container("main", "a", "--workers=1")), workload("x", container("main"))],
        [
            workload("w", container("a", "app", "/one")),
            workload("x", container("b", "app", "/two")),
        ],
        [workload("w", container("a", "a", "--workers=1"), container("b"))],
        [workload("w", container("grafana", "grafana"), init=[container("fill", "sidecar")])],
        [custom("Rollout", "w", container("a", "a")), custom("Rollout", "x", container("b", "a"))],
    ],
)
def test_otherwise_it_asks_and_each_offer_takes_one_container(check, chart):
    status, output = check(chart)
    question, *offers = output.splitlines()
    assert (status, question) == (2, "flagkit: which container runs app? Pass one or more of:")
    taken = [checked(check(chart, *shlex.split(offer, comments=True))[1]) for offer in offers]
    assert [len(one) for one in taken] == [1, 1] and taken[0] != taken[1]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--workload w", [("w", "app")]),
        ("--workload job/x", [("x", "main")]),
        ("--workload w --workload x", [("w", "app"), ("x", "main")]),
        ("--container main", [("x", "main"), ("y", "main")]),
        ("--workload y --container main --container proxy", [("y", "main"), ("y", "proxy")]),
        ("--workload y", "which container"),
        ("--workload Deployment/x", "no workload is called Deployment/x"),
        ("--workload w --container main", "no container in that workload is called main"),
    ],
)
def test_naming_them(check, options, expected):
    chart = [
        workload("w", container("app", "a"), PROXY),
        workload("x", container("main", "b"), kind="Job", hook="test"),
        workload("y", container("main", "c"), PROXY),
    ]
    status, output = check(chart, *options.split())
    if isinstance(expected, str):
        assert (status, expected in output) == (2, True)
    else:
        assert checked(output) == expected


def test_the_programs_image_is_not_skipped_in_silence(check):
    ours = workload("w", container("manager", "r/app:1", "--workers=0"))
    assert check([ours, workload("x", container("app", "redis"))], "--strict")[0] == 1


def test_an_init_container_is_checked_in_place_of_its_neighbour(check):
    ours = container("fill", "r/app:1", "--workers=many")
    status, output = check([workload("w", container("grafana", "grafana"), init=[ours])])
    assert (status, checked(output)) == (1, [("w", "fill")])


@pytest.mark.parametrize(
    ("kind", "under"),
    [
        ("Rollout", []),
        ("Service", []),
        ("ScaledJob", ["jobTargetRef"]),
        ("JobSet", ["replicatedJobs", "[]", "template", "spec"]),
    ],
)
@pytest.mark.parametrize("image", ["r/app:1", "a"])
def test_a_custom_kind_with_a_pods_template(check, kind, under, image):
    bad = custom(kind, "x", container("main", image, "--workers=many"), under=under)
    status, output = check([workload("w", container("main", image)), bad])
    assert (status, checked(output)) == (1, [("w", "main"), ("x", "main")])
    assert checked(check([bad], f"--workload={kind}/x")[1]) == [("x", "main")]


def test_a_container_with_no_name_is_chosen_by_its_workload(check):
    chart = [custom("Service", "x", {"image": "a", "args": ["--workers=2"]})]
    assert check(chart)[1].split()[-2:] == ["--workload", "Service/x"]
    expected = "Service/x, container (unnamed): ok, 1 setting given\n"
    assert check(chart, "--workload=Service/x") == (0, expected)


def test_a_patch_or_a_pattern_for_pods_is_not_taken_for_the_program(check):
    patch = custom("Patch", "x", {"name": "app", "args": ["--workers=many"]})
    pattern = custom("Policy", "y", {"name": "*", "image": "*", "args": "?*"})
    status, output = check([workload("w", container("main", "a")), patch, pattern], "--strict")
    assert (status, checked(output)) == (0, [("w", "main")])


def test_naming_a_workload_of_several_templates_does_not_make_them_all_ours(check):
    roles = [custom("Set", "x", container(name, name))["spec"] for name in ("leader", "worker")]
    status, output = check([thing("Set", "x", spec={"roles": roles})], "--workload=x")
    assert (status, "which container runs app?" in output) == (2, True)
