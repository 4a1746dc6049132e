import numpy as np
import pytest
from pytest import approx

from regreport.arrays import sums_by_code


@pytest.mark.parametrize("run", [1, 40])
def test_sums_by_code_are_those_of_a_product_with_dummies(run):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 5, 30).repeat(run)
    values = rng.normal(size=(3, len(codes)))
    assert sums_by_code(values, codes, 7) == approx(values @ np.eye(7)[codes])
