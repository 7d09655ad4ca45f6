"""Small manifests for the tests of `flagkit check`."""

import base64


def thing(kind, name="x", **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}


def pod(*others, volumes=(), **container):
    return thing(
        "Pod", spec={"containers": [{"name": "main", **container}, *others], "volumes": [*volumes]}
    )


def variables(**values):
    return [
        {"name": k, "valueFrom" if isinstance(v, dict) else "value": v} for k, v in values.items()
    ]


def secret(name="s", **data):
    return thing(
        "Secret", name, data={k: base64.b64encode(v.encode()).decode() for k, v in data.items()}
    )
