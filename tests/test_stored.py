"""What an earlier release wrote still opens.

Each folder in `stored` was written by that release.
"""

import pickle

import pytest
from support import EXAMPLES, ROOT, python

from flagkit import Gate, IntOrPercent, Quantity, Secret, Selector

STORED = ROOT / "tests/stored/0.1.0"


def test_pickled_values():
    values = pickle.loads((STORED / "values.pickle").read_bytes())
    assert values == [
        Quantity.parse("1536Mi"),
        IntOrPercent.parse("25%"),
        Selector.parse("a in (b,c),!d"),
        Secret("s"),
        Gate("beta", default=True),
    ]


@pytest.mark.parametrize("format", ["toml", "yaml", "json"])
@pytest.mark.parametrize("name", ["node_pools", "embedded_cluster"])
def test_dumps(name, format):
    config = f"--config={STORED}/{name}.{format}"
    result = python(EXAMPLES / f"{name}.py", config, "--print-config=json")
    assert (result.stdout, result.stderr) == ((STORED / f"{name}.json").read_text(), "")
