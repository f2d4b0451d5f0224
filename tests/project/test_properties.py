"""Whatever the bytes: a result or a clear error."""

import json

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.checks.draws import Draws
from grader.checks.expect import Close, Parts
from grader.runner import source, wire
from support import RIGHT, TASKS

seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)
JUNK = st.lists(
    st.sampled_from(
        [*"()[]{}'\"\\:,=@#\t\n\r\0é ", '"""', "def ", "return ", "\n    ", "lambda", "1"]
    ),
    max_size=12,
).map("".join)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["f", "i", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["kind", "shape", "opaque", "text", "line"]), inner)
    ),
    max_leaves=8,
)


@seeded
@given(
    st.binary(max_size=200)
    | st.builds(
        lambda a, b: f"# coding: {a}\n{b}".encode(),
        st.sampled_from(["hex", "utf-16", "utf-7", "idna", "unicode_escape", "nope"]),
        JUNK,
    )
    | JUNK.map(str.encode)
)
def test_the_loader_gives_a_program_or_says_why_not(data):
    try:
        program = source.parse(data, TASKS)
    except source.UnreadableCode as problem:
        assert str(problem).endswith(".")
    else:
        assert all(1 <= block.line <= program.text.count("\n") + 1 for block in program.broken)


@seeded
@given(
    JUNK, st.sampled_from(["    r2 = np.zeros", "    alpha =", "    V = solve", "    root = axes"])
)
def test_junk_in_one_function_leaves_the_others_whole(junk, place):
    whole = source.parse(RIGHT.encode(), TASKS)
    line = RIGHT[: RIGHT.index(place)].count("\n") + 1
    program = source.parse(RIGHT.replace(place, f"    {junk}\n{place}").encode(), TASKS)
    for task in TASKS:
        node = whole.definition(task)
        if not node.lineno <= line <= node.end_lineno:
            assert len(program.definition(task).body) == len(node.body)


def reply(header, body=b""):
    return wire.LENGTH.pack(len(header)) + header + body


VALID = vars(wire.Outcome())
TAMPERED = st.builds(
    lambda key, value, body: reply(json.dumps(VALID | {key: value}).encode(), body),
    st.sampled_from(list(VALID)),
    JSON
    | st.fixed_dictionaries(
        {
            "kind": st.sampled_from("fibx"),
            "shape": st.lists(st.integers(-1, 2**41) | st.integers(0, 3), max_size=3),
        }
    ),
    st.binary(max_size=72),
)


@seeded
@given(st.binary(max_size=64) | st.binary(max_size=64).map(reply) | TAMPERED)
def test_any_reply_is_refused_or_can_be_judged(message):
    try:
        outcome = wire.decode(message)
    except wire.BadReply:
        return
    unreachable = Close(np.array([np.pi, -np.e]))
    with np.errstate(all="ignore"):
        for expected in (
            unreachable,
            Parts({"a": unreachable}),
            Draws(np.full(2, 9e9), np.eye(2), 3),
        ):
            assert expected.judge(outcome).text.encode()


@seeded
@given(
    arrays.arrays(
        st.sampled_from(["f8", "f4", ">f8", "i4", "?"]), arrays.array_shapes(min_dims=0, min_side=0)
    )
)
def test_arrays_cross_the_wire_unchanged(array):
    first, second = wire.decode(wire.encode(wire.Outcome((array, array.T)))).value
    np.testing.assert_array_equal(first, array)
    np.testing.assert_array_equal(second, array.T)
    assert first.shape == array.shape
