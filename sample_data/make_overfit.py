"""Generates overfit.csv: 20 rows on which all 18 predictors give R² 0.95 and adjusted R² 0.05."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS, PREDICTORS = 20, 18


def generate() -> pd.DataFrame:
    noise = np.random.default_rng(0).normal(size=(ROWS, PREDICTORS + 1))
    # Centred, uncorrelated columns, so that each explains exactly its own share of y.
    columns = np.linalg.qr(np.c_[np.ones(ROWS), noise])[0][:, 1:] * np.sqrt(ROWS)
    shares = [0.45, 0.25, *[0.25 / 16] * 16, 0.05]  # the last is left unexplained
    data = pd.DataFrame(columns[:, :-1], columns=[f"x{at + 1}" for at in range(PREDICTORS)])
    return data.assign(y=50 + 10 * columns @ np.sqrt(shares)).round(10)


if __name__ == "__main__":
    generate().to_csv(Path(__file__).with_name("overfit.csv"), index=False)
