"""Generated data and oracles that share nothing with the product."""

from html.parser import HTMLParser

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy.signal import lfilter

import regreport as rr


def generated(rows, seed=1):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "a": rng.uniform(2, 12, rows),
            "b": rng.normal(size=rows),
            "c": rng.normal(size=rows),
            "kind": rng.choice(["oak", "elm", "fir"], rows),
            "size": rng.choice([1, 2, 5], rows),
            "flag": rng.random(rows) < 0.4,
            "w": rng.uniform(0.4, 3, rows),
            "site": rng.integers(0, 12, rows),
        }
    )
    signal = 80 - 3 * data.a + 2 * data.b + 5 * (data.kind == "fir")
    return data.assign(y=signal + rng.normal(size=rows))


def stock(formula, data, weights=None, **covariance):
    model = smf.wls(formula, data, weights=data[weights]) if weights else smf.ols(formula, data)
    return model.fit(use_t=True, **covariance)


def figures(data, formula, **options):
    return rr.compare(data, formula, **options).table.iloc[0]


def codes(comparison, model=None):
    flags = comparison.flags
    return set(flags.code if model is None else flags.code[flags.model == model])


def message(comparison, code):
    return " ".join(comparison.flags.message[comparison.flags.code == code])


def refit_errors(formula, data, splits, weights=None):
    """Held-out errors, by fitting every split again."""
    return pd.concat(
        data.y.iloc[test] - stock(formula, data.iloc[train], weights).predict(data.iloc[test])
        for train, test in splits
    )


def rms(errors, weights=None):
    return np.sqrt(np.average(np.square(errors), weights=weights))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def wandering(rng, rows, memory):
    return lfilter([1], [1, -memory], rng.normal(size=rows))


def series(rows=80, seed=0, slope=2.0, memory=0.7):
    """Monthly. With no slope and a memory of 1, `y` is a random walk that `a` says nothing of."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"a": wandering(rng, rows, 1), "b": rng.normal(size=rows)})
    return data.assign(
        y=50 + slope * data.a + wandering(rng, rows, memory),
        w=rng.uniform(0.5, 2, rows),
        month=pd.date_range("1800-01-01", periods=rows, freq="MS"),
    )


def firms(count=8, rows=24, seed=0, **how):
    """A series for each firm, at a level of its own, in shuffled rows."""
    each = (
        series(rows, 100 * seed + at, **how).assign(firm=f"F{at}", y=lambda d, at=at: d.y + 3 * at)
        for at in range(count)
    )
    return pd.concat(each, ignore_index=True).sample(frac=1, random_state=0)


def stores(count=30, seed=0, slope=1.5, spread=1.0):
    """Each seen eight times, with traits that never change."""
    rng, at = np.random.default_rng(seed), np.repeat(np.arange(count), 8)
    data = pd.DataFrame(rng.normal(size=(count, 3))[at], columns=["a", "b", "c"])
    y = slope * data.a + spread * rng.normal(size=count)[at] + 0.4 * rng.normal(size=len(at))
    return data.assign(y=y, store=[f"S{each}" for each in at]).sample(frac=1, random_state=0)
