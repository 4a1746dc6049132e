"""What options, rows and candidates cost: python benchmarks/growth.py"""

from functools import partial

from timing import compare, peak_megabytes, race, show
from workloads import Work, all_subsets, mixed, one_each

OPTIONS = {
    "weights": {"weights": "weight", "cov_type": "nonrobust"},
    "HC3": {"cov_type": "HC3"},
    "clusters": {"cluster": "store"},
    "10 folds": {"cv": 10},
}


def options(rows: int) -> list[str]:
    run = partial(compare, *mixed(rows))
    plain, *others = race(run, *(partial(run, **chosen) for chosen in OPTIONS.values()), budget=20)
    return [f"{rows:,}", *(f"{time / plain:.2f}" for time in others)]


def tenfold(name: str, *works: Work) -> list[str]:
    runs = [partial(compare, *work) for work in works]
    (quick, slow), (light, heavy) = race(*runs, budget=20), map(peak_megabytes, runs)
    frame = works[1][0].memory_usage(deep=True).sum() / 1e6
    memory = f"{light:.0f} to {heavy:.0f} MB ({heavy / light:.1f}×)"
    return [name, f"{quick:.2f} to {slow:.2f} s ({slow / quick:.1f}×)", memory, f"{frame:.3g} MB"]


if __name__ == "__main__":
    show([options(rows) for rows in (1_000, 100_000, 1_000_000)], "rows", *OPTIONS)
    data, formulas = all_subsets(2_000, terms=13)
    rows = [
        tenfold("100,000 to 1,000,000 rows", mixed(100_000), mixed(1_000_000)),
        tenfold("820 to 8,191 subsets", (data, formulas[::10]), (data, formulas)),
        tenfold("400 to 4,000 unrelated candidates", one_each(2_000, 400), one_each(2_000, 4_000)),
    ]
    show(rows, "growth", "time", "extra peak memory", "the larger frame")
