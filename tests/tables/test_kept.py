import pickle

import numpy as np
import pytest

from inercia.tables._kept import keep_table
from inercia.tables._numeric import NumericTable


def kept(rows):
    data = np.random.default_rng(0).integers(9, size=(rows, 8))
    table = NumericTable.read(data)
    return data, keep_table(table, table.moments())


def test_small_data_are_copied():
    data, held = kept(50)
    before = data.copy()
    data[:] = 0
    np.testing.assert_array_equal(held.read().to_numpy(), before)


@pytest.mark.parametrize("change", [lambda data: data[77].fill(9), lambda data: np.copyto(data, data[::-1])])
def test_large_data_are_shared_and_refused_once_changed(change):
    data, held = kept(140_000)
    assert np.shares_memory(held.read().arrays[0], data)
    saved = pickle.loads(pickle.dumps(held))

    change(data)

    assert not np.array_equal(saved.read().to_numpy(), data)
    for spoilt in (held, pickle.loads(pickle.dumps(held))):
        with pytest.raises(ValueError, match="changed since the fit"):
            spoilt.read()
