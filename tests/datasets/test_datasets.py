from pathlib import Path

import pandas as pd
import pytest

import inercia as ia

NAMES = ia.datasets.catalogue().index


@pytest.mark.parametrize("name", NAMES)
def test_a_data_set_loads_whole_as_pandas_reads_it(name):
    about = ia.datasets.about(name)
    plain = pd.read_csv(about.path, index_col=about.index if about.kind == "data" else 0)
    pd.testing.assert_frame_equal(ia.datasets.load(name), plain)


def test_every_file_is_credited():
    assert {file.stem for file in ia.datasets.about("iris").path.parent.iterdir()} == set(NAMES)
    assert "Castiñeiras Rella (2019)" in repr(ia.datasets.about("age_by_resilience"))


def test_exactly_the_tables_of_the_thesis_that_count_a_patient_again_say_so():
    for name in NAMES[ia.datasets.catalogue()["source"].str.contains("Castiñeiras.*Table 7")]:
        warned = any("each patient" in caveat for caveat in ia.datasets.about(name).caveats)
        assert warned == (ia.datasets.load(name).sum(axis=None) != 820), name


def test_the_example_file_is_the_published_table(patients):
    assert ia.read_table(Path(__file__).parents[2] / "examples" / "patients.csv").equals(patients)


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(ValueError, match="nearest is 'iris'"):
        ia.datasets.load("../irises")
