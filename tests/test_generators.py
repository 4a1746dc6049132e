import pickle
from itertools import combinations

import pytest
from pytest import approx
from support import stock

import regreport as rr


def test_nested_adds_one_term_at_a_time():
    assert rr.nested("np.log(y)", ["a", "b c", "a:b"], always="k") == [
        "np.log(y) ~ k + a",
        "np.log(y) ~ k + a + `b c`",
        "np.log(y) ~ k + a + `b c` + a:b",
    ]


def test_subsets_match_a_search_that_respects_margins():
    terms = ["a:b:c", "a:b", "a", "b", "c", "I(a * 2)", "c:k"]
    needs = {"a:b:c": {"a", "b", "c", "a:b"}, "a:b": {"a", "b"}, "c:k": {"c"}}
    expected = {
        frozenset(["k", *chosen])
        for size in range(1, 6)
        for chosen in combinations(terms, size)
        if all(needs.get(term, set()) <= set(chosen) for term in chosen)
    }
    found = rr.subsets("y", terms, always=["k"], max_size=5)
    assert len(found) == len(expected)
    assert {frozenset(formula[4:].split(" + ")) for formula in found} == expected


@pytest.mark.parametrize(
    "name",
    ["x y", "b-c", "b:c", "f(1/0):g(b)", "np.log(w)", "`b`", "a`b", "7", ".", "x\ny", "p ~ q"],
)
def test_any_column_name_is_taken_as_a_name(data, name):
    expected = stock("y ~ a + np.log(site + 1)", data).rsquared
    data = data.rename(columns={"a": name, "y": f"{name}!"})
    for generate in rr.nested, rr.subsets:
        formulas = pickle.loads(pickle.dumps(generate(f"{name}!", [name, "np.log(site + 1)"])))
        assert rr.compare(data, formulas).table.r2.iloc[-1] == approx(expected)


@pytest.mark.parametrize(
    ("terms", "options", "cause"),
    [
        ([], {}, "no terms"),
        (["a"], {"max_size": 0}, "from 1 up"),
        (range(40), {}, "limit of 50,000"),
    ],
)
def test_bad_lists(terms, options, cause):
    with pytest.raises(rr.RegreportError, match=cause):
        rr.subsets("y", terms, **options)
