from pathlib import Path

import pandas as pd

BIRTHS = pd.read_csv(Path(__file__).parents[1] / "reference" / "data" / "birthwt.csv", index_col=0)
