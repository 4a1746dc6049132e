"""Generated data and oracles that share nothing with the product."""

from html.parser import HTMLParser

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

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
