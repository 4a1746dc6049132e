"""A value that cannot be read without guessing."""

import pandas as pd


class Doubt(Exception):
    """Its arguments are the value's place among a column's distinct ones, why, and the remedy."""


def refuse(is_doubtful: pd.Series, why: str, remedy: str = "") -> None:
    if is_doubtful.any():
        raise Doubt(is_doubtful.idxmax(), why, remedy)
