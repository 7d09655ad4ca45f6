"""Objects in lists and maps."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import attrs
import pytest
from support import app, load, problems

from flagkit import ConfigError, Flag, Quantity


@attrs.frozen
class Disk:
    size: Annotated[Quantity, Flag(max="1Ti")] = Quantity.parse("1Gi")
    path: Path | None = None


@attrs.frozen
class Pool:
    name: str
    min_count: int = 0
    max_count: Annotated[int, Flag(min=1)] = 1
    spot: bool = True
    disk: Disk = Disk()
    labels: dict[str, str] = attrs.Factory(dict)
    children: tuple[Pool, ...] = ()

    def __attrs_post_init__(self):
        if self.min_count > self.max_count:
            raise ValueError("min_count is above max_count")


POOLS = app(pools=list[Pool])


def test_objects_follow_the_same_rules():
    text = """
    pools:
    - &base {name: 1.30, maxCount: 1e+01, spot: "false"}
    - <<: *base
      name: b
      min-count:
      disk: {path: data}
      children: [{name: c, spot: null}]
    """
    assert load(POOLS, files={"etc/c.yaml": text}).config.pools == [
        Pool("1.30", 0, 10, False),
        Pool("b", 0, 10, False, Disk(path=Path.cwd() / "etc/data"), children=(Pool("c"),)),
    ]


def test_objects_as_json_text():
    loaded = load(POOLS, '--pools=[{"name": "a"}]', '--pools=[{"name": "b"}]')
    assert loaded.config.pools == [Pool("a"), Pool("b")]
    assert problems(POOLS, env={"APP_POOLS": '[{"name": "a", "spot": 2}]'}) == [
        'env APP_POOLS: pools[0].spot: "2" is not a boolean; write true or false'
    ]


def test_every_problem_has_its_path_and_line():
    text = """pools:
    - name: a
      min_count: 2
    - nmae: b
    - name: c
      max_count: 0
      children:
      - {name: d, disk: {size: 2Ti}}
    - oops
    """
    with pytest.raises(ConfigError) as caught:
        load(POOLS, files={"c.yaml": text})
    assert [(p.setting, p.origin.line) for p in caught.value.problems] == [
        ("pools[0]", 2),
        ("pools[1]", 4),
        ("pools[1].name", 4),
        ("pools[2].max_count", 6),
        ("pools[2].children[0].disk.size", 8),
        ("pools[3]", 9),
    ]
    assert [problem.message for problem in caught.value.problems[:4]] == [
        "pools[0]: min_count is above max_count",
        'pools[1]: unknown key "nmae"; did you mean "name"?',
        "pools[1].name: required, but not set; set the key name",
        'pools[2].max_count: "0" is too low; the minimum is 1',
    ]


def test_objects_in_a_merged_map_are_patched_and_only_then_checked():
    default = {"a": Pool("a", max_count=3, labels={"x": "1", "y": "2"}), "b": Pool("b")}
    flags = app(pools=(Annotated[dict[str, Pool], Flag(merge=True)], default))
    text = "pools: {a: {labels: {y: null, z: 3}, max_count: null}, b: null, c: {min_count: 5}}"
    patch = '--pools={"c": {"name": "c", "max_count": 9}}'
    assert load(flags, patch, files={"c.yaml": text}).config.pools == {
        "a": Pool("a", labels={"x": "1", "z": "3"}),
        "c": Pool("c", 5, 9),
    }
