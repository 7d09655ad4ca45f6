"""Times `Resource.read` beside cattrs and pydantic. Needs flagkit and pydantic installed."""

import statistics
import time
from typing import Annotated, Literal

import attrs
import cattrs
import pydantic
from annotated_types import Ge

from flagkit import Resource

# Ten fields of a pool: each has a type, and a value as the API server gives it.
FIELDS = {
    "name": (str, "agents"),
    "image": (str, "registry.example.com/agent:1.2"),
    "replicas": (Annotated[int, Ge(0)], 3),
    "port": (int, 8080),
    "ratio": (float, 0.5),
    "spot": (bool, True),
    "mode": (Literal["on", "off"], "on"),
    "zone": (str | None, "a"),
    "args": (list[str], ["--a", "--b"]),
    "labels": (dict[str, str], {"app": "web", "tier": "front"}),
}


def readers():
    pool = attrs.make_class("Pool", {n: attrs.field(type=t) for n, (t, _) in FIELDS.items()})
    spec = attrs.make_class("Spec", {"pools": attrs.field(type=list[pool])})
    model = pydantic.create_model("Pool", **{n: (t, ...) for n, (t, _) in FIELDS.items()})
    converter = cattrs.Converter()
    return {
        "flagkit": Resource(spec, "example.com/v1", "Cluster").read,
        "cattrs": lambda data: converter.structure(data, spec),
        "pydantic": pydantic.create_model("Spec", pools=(list[model], ...)).model_validate,
    }


def main():
    reading = readers()
    print("| Fields |", " | ".join(reading), "|")
    for pools in (3, 30):
        data = {"pools": [{name: value for name, (_, value) in FIELDS.items()}] * pools}
        times = {name: [] for name in reading}
        for _ in range(41):
            for name, read in reading.items():
                start = time.process_time()
                for _ in range(20):
                    assert read(data).pools[-1].labels["tier"] == "front"
                times[name].append((time.process_time() - start) / 20)
        cells = (f"{statistics.median(seconds) * 10**6:,.0f} µs" for seconds in times.values())
        print(f"| {pools * len(FIELDS)} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
