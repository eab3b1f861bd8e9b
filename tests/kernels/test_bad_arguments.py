"""Each argument of each kernel is spoilt in turn. The kernel gives the right answer, or refuses."""

import dataclasses
import inspect
import numbers
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

from inercia import kernels

from . import calls

each_call = pytest.mark.parametrize("call", calls.CALLS, ids=lambda call: call.function.__name__)


def fields(value):
    """The parts of a dict, a tuple or a dataclass, and the way to put one together again."""
    if isinstance(value, dict):
        return value, dict
    if hasattr(value, "_fields"):
        return value._asdict(), type(value)
    if isinstance(value, tuple):
        return {str(place): part for place, part in enumerate(value)}, lambda **parts: tuple(parts.values())
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}, type(value)
    return {}, None


def leaves(value, path=()):
    parts, build = fields(value)
    if build is None:
        yield path, value
    for name, part in parts.items():
        yield from leaves(part, (*path, name))


def replaced(value, path, leaf):
    if not path:
        return leaf
    parts, build = fields(value)
    return build(**parts | {path[0]: replaced(parts[path[0]], path[1:], leaf)})


def outcome(call, path=(), leaf=None):
    """Every number of the result, or None for a refusal."""
    try:
        result = call.function(**replaced(call.arguments, path, leaf) if path else call.arguments)
    except (ValueError, TypeError) as refusal:
        assert "incompatible function arguments" not in str(refusal), (path, leaf)  # noqa: PT017
        return None
    found = []
    for _, part in leaves(result):
        part = part.toarray() if sparse.issparse(part) else np.asarray([] if part is None else part)
        found.append(np.ravel(part.tolist() if part.dtype.names else part).astype(float))
    return np.concatenate(found)


def arrays(call):
    return [(path, leaf) for path, leaf in leaves(call.arguments) if isinstance(leaf, np.ndarray)]


def shifted(array, by):
    """A copy that starts `by` bytes past a multiple of 64."""
    room = np.empty(array.nbytes + 128, np.uint8)
    copy = np.ndarray(array.shape, array.dtype, room, -room.ctypes.data % 64 + by)
    copy[...] = array
    return copy


def read_only(array):
    copy = array.copy()
    copy.flags.writeable = False
    return copy


def layouts(array):
    yield from (shifted(array, by) for by in (1, 8, 48))
    yield np.flip(np.flip(array).copy())
    yield np.stack([array, array], axis=-1)[..., 0]
    yield array.astype(array.dtype.newbyteorder())
    yield read_only(array)
    yield np.ma.array(array)


def conversions(array):
    yield from (array.copy("F"), array.astype(np.float64), array.astype(np.longdouble))
    if array.size:
        yield array.tolist()


def with_cell(array, value):
    changed = array.astype(np.result_type(array, np.int64, value), order="C")
    changed.flat[min(1, array.size - 1)] = value
    return changed


SIZES = {
    "table",
    "weights",
    "masses",
    "row_masses",
    "variable_weights",
    "frequencies",
    "distances",
    "kept",
    "floors",
}
LABELS, COUNTS = {"blocks", "patterns"}, {"table", "copies", "frequencies"}


def faults(name, value):
    """What is wrong, unless a call says otherwise."""
    if sparse.issparse(value):
        cells = faults(name, value.toarray())
        return {kind: sparse.csr_array(cells[kind]) for kind in ("nan", "inf", "complex", "short0", "short1")}
    if isinstance(value, np.ndarray):
        cells = {"nan": np.nan, "inf": np.inf, "-inf": -np.inf}
        if value.dtype.kind in "iu":
            cells["fraction"] = 0.5
        if value.dtype.kind in "iu" and name not in LABELS:
            cells |= {"negative": -2, "2^63": 2**63 - 1} | ({} if name in COUNTS else {"2^40": 2**40 + 1})
        elif name in SIZES:
            cells["negative"] = -2.0
        return (
            {kind.__name__: value.astype(kind) for kind in (complex, str, object)}
            | {"scalar": 3, "deeper": value[None], "masked": np.ma.array(value, mask=True)}
            | {kind: with_cell(value, cell) for kind, cell in cells.items()}
            | {f"short{axis}": np.delete(value, -1, axis) for axis in range(value.ndim)}
            if value.size
            else {}
        )
    if isinstance(value, str):
        return {"unknown": "x", "number": 3}
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        whole = {"fraction": 1.5, "2^70": 2**70} if isinstance(value, int) else {}
        return {"negative": -2, "nan": np.nan, "str": "x", "complex": 1j} | whole
    return {}


def extremes(value):
    """What may be right or wrong."""
    if sparse.issparse(value):
        cells = [cell for cell in extremes(value.toarray()) if np.ndim(cell) == 2]
        return [sparse.csr_array(cell) for cell in cells] + [value.toarray(), None]
    if isinstance(value, np.ndarray) and value.size:
        with np.errstate(all="ignore"):
            scaled = [value * scale for scale in (0.0, -1.0, 1e-300, 1e-320, 1e14, 1e19, 1e150, 1e307)]
        parts = [value[:0], value[:1], value[..., :0], value[..., :1], value[::-1], value.T]
        return [*scaled, *parts, *(with_cell(value, cell) for cell in (0, 7, -2, 2**40, 1e-300, 1e300)), None]
    if isinstance(value, numbers.Real):
        return [0, 1, 7, np.inf, 1e300, None]
    return []


def test_every_public_function_has_a_call():
    public = {name for name in kernels.__all__ if inspect.isfunction(getattr(kernels, name))}
    called = {call.function.__name__ for call in calls.CALLS}
    assert public - called == {"available_isas", "compact_codes"}  # The second is in `compacted`.


@each_call
def test_the_layout_of_an_array_changes_no_bit_and_its_type_no_value(call):
    before = [array.copy() for _, array in arrays(call)]
    expected = outcome(call)
    assert expected.size
    assert call.loose or np.isfinite(expected).all()
    for path, array in arrays(call) if call.function is not calls.compacted else ():
        for same in layouts(array):
            np.testing.assert_array_equal(outcome(call, path, same), expected, str(path), strict=True)
        for same in conversions(array) if path[0] != "data" or len(path) == 1 else ():
            np.testing.assert_allclose(outcome(call, path, same), expected, 1e-9, 1e-12, err_msg=str(path))
    for (_, array), copy in zip(arrays(call), before, strict=True):
        np.testing.assert_array_equal(array, copy)


@each_call
def test_a_narrow_or_repeating_array_counts_as_its_plain_copy(call):
    for path, array in arrays(call) if call.function is not calls.compacted else ():
        # A mask must not be read as the positions 0 and 1.
        odd = [
            array.astype(kind) for kind in (np.float16, np.int8, bool)[: 2 if path[0] == "geometry" else 3]
        ]
        # NumPy calls these two contiguous, whatever the stride of their axis of length 1.
        odd += [array[:1].copy()[::-1], array[..., :1].copy()[..., ::-1]]
        for given in (*odd, np.broadcast_to(array[:1], array.shape)):
            found, plain = outcome(call, path, given), outcome(call, path, np.array(given, float, order="C"))
            np.testing.assert_array_equal(found, plain, str((path, given)))


@pytest.mark.parametrize(
    "call",
    [call for call in calls.CALLS if any(map(sparse.issparse, call.arguments.values()))],
    ids=lambda call: call.function.__name__,
)
def test_the_format_of_a_sparse_table_changes_no_bit(call):
    table, path = calls.SPARSE, (next(iter(call.arguments)),)
    cells = table.tocoo()
    tables = [table.asformat(name) for name in ("csc", "coo", "lil", "dok", "dia")]
    tables += [sparse.csr_matrix(table), table.astype(np.uint8)]
    tables += [sparse.coo_array((np.tile(cells.data / 2, 2), np.tile(cells.coords, 2)))]
    for name in ("data", "indices", "indptr"):
        for array in (shifted(getattr(table, name), 1), np.repeat(getattr(table, name), 2)[::2]):
            setattr(other := table.copy(), name, array)
            tables.append(other)
    for same in tables:
        np.testing.assert_array_equal(outcome(call, path, same), outcome(call), strict=True)


@each_call
def test_faults_are_refused(call):
    accepted = set()
    for path, leaf in leaves(call.arguments):
        for name, fault in faults(path[-1], leaf).items() if path[0] != "plan" else ():
            found = outcome(call, path, fault)
            shown = (
                call.loose
                and name in ("nan", "inf", "-inf")
                and found is not None
                and not np.isfinite(found).all()
            )
            if found is not None and not shown:
                accepted.add((".".join(path), name))
    assert accepted == call.accepts


@each_call
def test_extremes_are_refused_or_give_finite_results(call):
    for path, leaf in leaves(call.arguments):
        for extreme in extremes(leaf):
            found = outcome(call, path, extreme)
            assert found is None or call.loose or np.isfinite(found).all(), (path, extreme)


@pytest.mark.parametrize(
    "call",
    [call for call in calls.CALLS if "plan" in call.arguments],
    ids=lambda call: call.function.__name__,
)
def test_a_plan_may_be_empty_but_not_too_long_to_keep(call):
    assert outcome(call, ("plan", "count"), 0) is not None
    assert outcome(call, ("plan", "count"), 2**61) is None


@pytest.mark.parametrize("field", ["count", "seed", "stream", "first", "n_jobs"])
@pytest.mark.parametrize("value", [-(2**20), 2**64, 1.5, np.nan, "1", True])
def test_a_plan_holds_whole_numbers_in_range(field, value):
    with pytest.raises(ValueError, match=field):
        kernels.multinomial_tables(3, [1, 2], dataclasses.replace(calls.PLAN, **{field: value}))


def test_a_mask_is_not_taken_for_the_positions_of_a_subset():
    geometry = kernels.Geometry(rows=[True, False, True, True])
    with pytest.raises(ValueError, match="positions"):
        kernels.simulate_multinomial(37, calls.TABLE, 1, calls.PLAN, geometry=geometry)


@pytest.mark.parametrize("answer", [None, "0", 2**70, 0.5])
def test_a_tie_break_must_return_a_row_that_it_is_given(answer):
    with pytest.raises(ValueError, match="tie_break"):
        kernels.leading_svd([[1.0], [-1.0]], 1, tie_break=lambda rows: answer)


def test_the_override_is_followed_and_checked():
    def load(isa):
        code = "from inercia import kernels; print(kernels.ISA)"
        return subprocess.run(
            [sys.executable, "-c", code],
            env=os.environ | {"INERCIA_ISA": isa},
            capture_output=True,
            text=True,
        )

    oldest = kernels.available_isas()[-1]
    assert load(oldest).stdout.strip() == oldest
    assert "INERCIA_ISA=avx9000 cannot run here" in load("avx9000").stderr
