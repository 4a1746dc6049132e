import numpy as np
import pytest
from support import generated

import regreport as rr
from regreport.cli.formulas import lines_of, named
from regreport.execution import blocks
from regreport.resources import SAMPLE_DATA


@pytest.fixture
def data():
    return generated(90)


@pytest.fixture
def short_blocks(monkeypatch):
    """So that 9,000 rows make three blocks, however narrow the models are."""
    monkeypatch.setattr(blocks, "_VALUES_PER_CALL", 0)


@pytest.fixture(scope="session")
def penguins():
    formulas = named(lines_of(SAMPLE_DATA / "penguins_formulas.txt"))
    return rr.compare(rr.load_sample("penguins"), formulas)


@pytest.fixture
def awkward(data):
    """One of each fit that tends to break things."""
    data = data.head(14).assign(twice=lambda d: 2 * d.a, leak=lambda d: d.y + 1)
    data.loc[0, "kind"], data.loc[1, "w"], data.loc[2, "b"] = "lone", 0, np.nan
    formulas = {
        "Mean": "y ~ 1",
        "Origin": "y ~ 0 + a",
        "Aliased": "y ~ a + twice",
        "Lone level": "y ~ a + kind",
        "Perfect": "y ~ leak",
        "Saturated": "y ~ (a + b + c + w + site) ** 2",
        "Logged": "np.log(y) ~ a",
        "Unrelated": "c ~ a",
        "Broken": "y ~ absent",
    }
    return rr.compare(data, formulas, weights="w", cov_type="HC3", errors="report")
