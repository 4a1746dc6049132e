from fractions import Fraction

import numpy as np
import pytest

import regreport as rr


def test_r_squared_matches_exact_arithmetic():
    rng = np.random.default_rng(0)
    for _ in range(20):
        y, guess = 1e9 + rng.normal(size=(2, 12))
        exact_y, exact_guess = [*map(Fraction, y)], [*map(Fraction, guess)]
        residual = sum((a - b) ** 2 for a, b in zip(exact_y, exact_guess, strict=True))
        total = sum((a - sum(exact_y) / 12) ** 2 for a in exact_y)
        assert rr.sums_of_squares(y, guess) == pytest.approx((residual, total), rel=1e-13)
        assert rr.r_squared(y, guess) == pytest.approx(float(1 - residual / total), rel=1e-12)


def test_adjustment_and_its_gap():
    assert rr.adjusted_r_squared(0.6, 11, 2) == pytest.approx(0.5)
    assert rr.penalty_gap(0.6, 11, 2) == pytest.approx(0.1)


def test_max_predictors_matches_a_search_in_exact_arithmetic():
    for n in range(2, 45):
        for r2 in (Fraction(hundredths, 100) for hundredths in range(1, 101)):
            above_zero = [p for p in range(n - 1) if (1 - r2) * (n - 1) < n - p - 1]
            assert rr.max_predictors(float(r2), n) == max(above_zero)


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (rr.r_squared, ([0.1] * 3, [1, 2, 3]), "constant"),
        (rr.r_squared, ([1, 2], [1]), "one prediction for each"),
        (rr.r_squared, ([1, np.nan], [1, 2]), "missing"),
        (rr.r_squared, (["a"], [1]), "numbers"),
        (rr.r_squared, ([], []), "at least one"),
        (rr.adjusted_r_squared, (0.5, 5, 4), "at most 3 predictors"),
        (rr.adjusted_r_squared, (1.2, 5, 1), "no greater than 1"),
        (rr.adjusted_r_squared, (0.5, 5.5, 1), "whole number"),
        (rr.penalty_gap, (0.5, 5, -1), "whole number"),
        (rr.max_predictors, (0, 10), "never above zero"),
    ],
)
def test_outside_the_domain(function, arguments, cause):
    with pytest.raises(rr.RegreportError, match=cause):
        function(*arguments)
