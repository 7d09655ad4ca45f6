"""Every constraint is enforced and shown, or else refused when it is declared."""

import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

import annotated_types as at
import attrs
import pydantic
import pytest
from jsonschema import Draft7Validator
from support import app, load, parse, problems, settings

from flagkit import DeclarationError, Flag, Secret

# A type, data that it takes, data that it refuses, the end of the problem, and the words in help.
ENFORCED = [
    (Annotated[int, at.Gt(0)], 1, 0, "is too low; it must be above 0", "above 0"),
    (Annotated[int, at.Gt(0), at.Gt(5)], 6, 5, "it must be above 5", "above 5"),
    (Annotated[int, at.Ge(3), Flag(min=1)], 3, 2, "the minimum is 3", "at least 3"),
    (Annotated[float, at.Interval(ge=0, lt=1)], 0, 1, "it must be below 1.0", "below 1.0"),
    (Annotated[int, at.MultipleOf(4)], 8, 6, "is not a multiple of 4", "a multiple of 4"),
    (pydantic.PositiveInt, 1, -5, "it must be above 0", "above 0"),
    (pydantic.conint(le=3), 3, 4, "the maximum is 3", "at most 3"),
    (Annotated[int, pydantic.Field(lt=3)] | None, 2, 3, "it must be below 3", "below 3"),
    (pydantic.constr(pattern="^a"), "ab", "ba", "does not match the pattern ^a", "matches ^a"),
    (Annotated[str, Flag(max_length=3)], "ééé", "webs", "the maximum is 3 characters", "at most 3"),
    (Annotated[str, at.Len(1, 2)], "a", "", "the minimum is 1 character", "1 to 2 characters"),
    (Annotated[str, Flag(pattern="b")], "abc", "x", "does not match the pattern b", "matches b"),
    (Annotated[list[int], Flag(min_length=1)], [1], [], "the minimum is 1 item", "at least 1 item"),
    (Annotated[dict[str, int], at.MaxLen(1)], {}, {"a": 1, "b": 2}, "is 1 item", "at most 1 item"),
    (list[Annotated[str, at.MaxLen(1)]], ["a"], ["ab"], "is 1 character", "each at most 1"),
    (dict[Annotated[str, Flag(pattern="^a")], int], {"a": 1}, {"b": 1}, "^a", "each key matches"),
    (Annotated[Secret, Flag(min_length=4)], "long", "pw", "is 4 characters", "at least 4"),
]


@pytest.mark.parametrize(("hint", "good", "bad", "fault", "phrase"), ENFORCED)
def test_enforced_and_shown(hint, good, bad, fault, phrase, capsys):
    flags = app(x=hint)
    assert load(flags, files={"c.json": json.dumps({"x": good})}).origins["x"].kind == "file"
    [problem] = problems(flags, files={"c.json": json.dumps({"x": bad})})
    assert problem.endswith(fault) and "pw" not in problem

    schema = Draft7Validator(json.loads(flags.docs("schema")))
    assert (schema.is_valid({"x": good}), schema.is_valid({"x": bad})) == (True, False)
    for text in (parse(flags, capsys, "--help")[1], *map(flags.docs, ["markdown", "man", "yaml"])):
        assert phrase in text


@pytest.mark.parametrize("text", ["abc\n", "\u0663"])
def test_a_pattern_means_what_it_does_in_json_schema(text):
    assert len(problems(app(x=Annotated[str, Flag(pattern=r"^([a-z$]+|\d)$")]), f"--x={text}")) == 1


def test_a_length_is_that_of_the_whole_value():
    two = Flag(min_length=2, max_length=2)
    flags = app(x=Annotated[set[int], two])
    assert load(flags, "--x=1", "--x=2,2").config.x == {1, 2}
    assert len(problems(flags, "--x=1,2", "--x=3")) == 1

    flags = app(x=(Annotated[dict[str, int], two, Flag(merge=True)], {"a": 1, "b": 2}))
    assert load(flags, "--x=a=3").config.x == {"a": 3, "b": 2}
    assert problems(flags, "--x=c=3") == ["flag --x: the value is too long; the maximum is 2 items"]


def test_a_factorys_default_is_held_to_the_constraints():
    flags = app(x=(Annotated[list[str], Flag(min_length=1)], attrs.Factory(list)))
    assert problems(flags) == [
        "x: its default is too short; the minimum is 1 item; give it a value"
    ]


def test_bounds_on_other_types():
    flags = app(
        wait=Annotated[timedelta, at.Gt(timedelta(0))],
        start=Annotated[datetime, Flag(min="2030-01-01T00:00:00Z")],
    )
    first, second = problems(flags, "--wait=0s", "--start=2031-01-01T00:00:00")
    assert first == 'flag --wait: "0s" is too low; it must be above 0s'
    assert "cannot be compared with 2030-01-01T00:00:00+00:00" in second


@pytest.mark.parametrize(
    ("hint", "message"),
    [
        (Annotated[str, Flag(max=63)], "write max_length"),
        (Annotated[str, at.Gt(0)], "write min_length"),
        (Annotated[Secret, Flag(min=8)], "write min_length"),
        (Annotated[Path, Flag(max="z")], "max does not apply to a path"),
        (Annotated[Literal["a", "b"], Flag(min="a")], "min does not apply"),
        (Annotated[int, Flag(max_length=3)], "max_length does not apply"),
        (Annotated[list[str], Flag(pattern="a")], "for items"),
        (dict[str, Annotated[Any, Flag(min=1)]], "min does not apply"),
        (Annotated[settings(a=int), at.MinLen(1)], "put it on the fields"),
        (Annotated[str, Flag(pattern="(")], "pattern cannot be used"),
        (Annotated[str, Flag(min_length=-1)], "whole number"),
        (Annotated[str, Flag(min_length=2, max_length=1)], "swap them"),
        (Annotated[float, at.MultipleOf(0.5)], "multiple_of does not apply"),
        (at.LowerCase[str], "does not enforce Predicate"),
        (Annotated[datetime, at.Timezone(None)], "does not enforce Timezone"),
        (pydantic.StrictInt, "does not enforce Strict"),
        (pydantic.constr(to_lower=True), "to_lower"),
        (Annotated[int, pydantic.AfterValidator(abs)], "does not enforce AfterValidator"),
        ((list[Annotated[int, at.Gt(0)]], [0]), "its default has an item that is too low"),
    ],
)
def test_one_that_would_not_be_enforced_is_a_mistake(hint, message):
    with pytest.raises(DeclarationError, match=message):
        app(x=hint)


def test_other_metadata_is_no_constraint():
    assert load(app(x=Annotated[int, "a note", at.Unit("s"), []]), "--x=1").config.x == 1


@pytest.mark.parametrize(
    ("hint", "clue"),
    [
        (Annotated[str, Flag(pattern="^[[:alpha:]]+$")], "POSIX class"),
        (Annotated[timedelta, Flag(max=timedelta(days=200_000))], "beyond the longest duration"),
    ],
)
def test_a_limit_that_would_mean_something_else_in_go(hint, clue):
    with pytest.raises(DeclarationError, match=clue):
        app(x=hint)
