"""The bundled data sets."""

import pandas as pd

from regreport.errors import require_choice
from regreport.resources import SAMPLE_DATA


def load_sample(name: str) -> pd.DataFrame:
    """A bundled data set: "penguins" (Palmer penguins) or "overfit" (20 generated rows)."""
    require_choice("name", name, sorted(path.stem for path in SAMPLE_DATA.glob("*.csv")))
    return pd.read_csv(SAMPLE_DATA / f"{name}.csv")
