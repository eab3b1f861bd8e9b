import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from inercia.kernels._texts import (
    count_leading_zeros,
    first_of_each_text,
    from_arrow,
    from_strings,
    is_plain_text,
    numerals_by_row,
)


@pytest.mark.parametrize("longest", [0, 3, 17, 40])
def test_first_occurrences_are_those_that_pandas_finds(longest):
    rng = np.random.default_rng(longest)
    # Long texts share their start, and a NUL must not pass for padding.
    texts = [
        None if size < 0 else "é" * max(size - 9, 0) + "".join(rng.choice(["a", "\0"], min(size, 9)))
        for size in rng.integers(-1, longest + 1, 6000)
    ]
    column = pa.chunked_array([texts[:7], [], texts[7:4000], texts[4000:]], pa.large_string())[3:]

    plain = pd.Series([None if text is None else text.encode() for text in texts[3:]], dtype=object)
    for pieces in (from_arrow(column), from_strings(np.array(texts[3:], object))):
        for expected in (0, len(column)):
            firsts = first_of_each_text(pieces, expected)
            assert firsts.tolist() == list(plain.dropna().drop_duplicates().index)


@pytest.mark.parametrize("size", [0, 2, 3, 194, 195, 5000])
def test_leading_zeros_are_those_that_a_pattern_finds(size):
    content = np.random.default_rng(size).choice(np.frombuffer(b'000;19\n"./:\xc3', np.uint8), size)
    assert count_leading_zeros(content, ";") == len(re.findall(rb'(?=[;\n"]0[0-9])', content.tobytes()))


@pytest.mark.parametrize("odd", ["", " a", "a\t", "a\0", "a\xa0", "e\u0301", "\ufeffa"])
def test_one_untidy_text_makes_a_column_not_plain(odd):
    assert is_plain_text(from_arrow(pa.chunked_array([["a b", None], ["voilà"]])))
    assert not is_plain_text(from_strings(np.array(["a b", None, "voilà", odd], object)))


def test_numerals_are_written_as_python_writes_them():
    rng = np.random.default_rng(0)
    edges = [0.0, -0.0, 1e-4, 9.9e-5, 1e15, 1e16, 1e16 - 2, 5e-324, 1.7976931348623157e308, 100_000.0]
    values = np.append(edges, rng.normal(size=990) * 10.0 ** rng.integers(-20, 20, 990)).reshape(-1, 4).T

    assert numerals_by_row(values) == [",".join(map(repr, row)) for row in values.tolist()]
