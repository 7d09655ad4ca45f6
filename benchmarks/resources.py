"""Times a `Resource` beside cattrs, and a config file of many objects. Needs flagkit installed.

To time a real CRD too, give its file and a file of its objects: resources.py CRD SAMPLES
"""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import attrs
import cattrs
import yaml
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override
from cattrs.strategies import configure_union_passthrough

from flagkit import Flag, FlagSet, Resource
from flagkit.load.secrets import fields_of_objects

ROUNDS = 21


@attrs.frozen
class Probe:
    path: str = "/"
    period_seconds: Annotated[int, Flag(min=1)] = 10


@attrs.frozen
class Pool:
    name: Annotated[str, Flag(pattern="^[a-z][-a-z0-9]*$")]
    min_replicas: Annotated[int, Flag(min=0, max=100)] = 1
    target_load: float = 0.8
    use_spot: bool = False
    pull_policy: Literal["Always", "Never"] = "Always"
    zone: str | None = None
    port: int | str = 80
    extra_args: list[str] = attrs.Factory(list)
    node_labels: dict[str, str] = attrs.Factory(dict)
    probe: Probe | None = None


@attrs.frozen
class Pools:
    pools: list[Pool]


# The pools take turns: one sets all ten fields, and the next leaves half to their defaults.
SPARSE = {"name": "agents", "minReplicas": 3, "useSpot": True, "port": "http", "extraArgs": ["-v"]}
FULL = SPARSE | {
    "targetLoad": 0.5,
    "pullPolicy": "Never",
    "zone": "a",
    "nodeLabels": {"app": "web", "tier": "front"},
    "probe": {"periodSeconds": 5},
}


def pools(count):
    return {"pools": [SPARSE if at % 2 else FULL for at in range(count)]}


def camel_case_converter(resource):
    """cattrs with its defaults, and the resource's keys. It checks no bound and no pattern."""
    converter = cattrs.Converter()
    configure_union_passthrough(str | int | float | bool | None, converter)
    converter.register_structure_hook(datetime, lambda text, _: datetime.fromisoformat(text))
    fields = [field for part in resource._parts.values() for field in fields_of_objects(part)]
    keys = {(field.parent.cls, field.attribute.name): field.key for field in fields}

    def hook(make, cls):
        renames = {a.name: override(rename=keys[cls, a.name]) for a in attrs.fields(cls)}
        return make(cls, converter, **renames)

    converter.register_structure_hook_factory(attrs.has, lambda c: hook(make_dict_structure_fn, c))
    converter.register_unstructure_hook_factory(
        attrs.has, lambda c: hook(make_dict_unstructure_fn, c)
    )
    return converter


def seconds_each(action, repeats):
    start = time.process_time()
    for _ in range(repeats):
        action()
    return (time.process_time() - start) / repeats


def compare(title, ours, theirs):
    """The two take turns, for about 5 ms each."""
    actions = [ours, theirs]
    for action in actions:
        action()
    repeats = [1 + int(0.005 / max(seconds_each(action, 3), 1e-6)) for action in actions]
    rounds = [list(map(seconds_each, actions, repeats)) for _ in range(ROUNDS)]
    times = [f"{statistics.median(each) * 10**6:,.0f} µs" for each in zip(*rounds, strict=True)]
    ratio = statistics.median(our_time / their_time for our_time, their_time in rounds)
    print(f"| {title} | {times[0]} | {times[1]} | {ratio:.1f} |")


def compare_reading(title, resource, data):
    cls = type(resource.read(data))
    structure = partial(camel_case_converter(resource).structure, data, cls)
    assert resource.read(data) == structure()
    compare(title, partial(resource.read, data), structure)


def compare_the_rest(resource, converter):
    data = pools(100)
    instance = resource.read(data)
    structure = partial(converter.structure, data, Pools)
    unstructure = partial(converter.unstructure, instance)
    compare("`read_status`, 1,000 fields", partial(resource.read_status, data), structure)
    compare("`write`, 1,000 fields", partial(resource.write, instance), unstructure)
    patch = partial(resource.status_patch, instance, resource.write(instance, nulls=False))
    compare("`status_patch`, 1,000 fields", patch, unstructure)


def compare_config_file(folder, converter):
    path = folder / "pools.json"
    path.write_text(json.dumps(pools(1000)))
    flags = FlagSet(Pools, "app")

    def by_hand():
        return converter.structure(json.loads(path.read_text()), Pools)

    load = partial(flags.load, ["--config", str(path)])
    assert load().config == by_hand()
    compare("`load` of a JSON file with 1,000 objects", load, by_hand)


def compare_real(folder, crd, samples):
    command = [sys.executable, "-m", "flagkit", "adopt", crd]
    # The exit status is 1 where a part of the CRD is not carried over. The module still reads.
    module = subprocess.run(command, stdout=subprocess.PIPE).stdout
    if not module:
        sys.exit(f"{crd} could not be adopted")
    name = f"adopted_{len(list(folder.glob('*.py')))}"
    (folder / f"{name}.py").write_bytes(module)
    importlib.invalidate_caches()
    sys.path.insert(0, str(folder))
    resource = importlib.import_module(name).resource
    specs = [sample["spec"] for sample in yaml.safe_load_all(Path(samples).read_text()) if sample]
    largest = max(specs, key=lambda spec: len(str(spec)))
    compare_reading(f"`read`, the largest sample of {Path(crd).name}", resource, largest)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", metavar="CRD SAMPLES")
    files = parser.parse_args().files
    resource = Resource(Pools, "example.com/v1", "Cluster", status=Pools)
    converter = camel_case_converter(resource)
    print("| | flagkit | cattrs | Ratio |")
    for count in (3, 100):
        compare_reading(f"`read`, {count * 10:,} fields", resource, pools(count))
    compare_the_rest(resource, converter)
    with tempfile.TemporaryDirectory() as folder:
        compare_config_file(Path(folder), converter)
        for crd, samples in zip(files[::2], files[1::2], strict=True):
            compare_real(Path(folder), crd, samples)


if __name__ == "__main__":
    main()
