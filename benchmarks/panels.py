"""Fixed effects against pyfixest and fixest, where installed: python benchmarks/panels.py"""

from functools import partial

from peers import against, with_pyfixest, with_r
from timing import compare, peak_megabytes, race, show
from workloads import panel, wide_category

PANELS = {
    "1,000,000 rows, 50,000 firms, 20 years": (1_000_000, 50_000, 20, "| firm + year"),
    "500,000 rows, 20,000 firms, 1,000 dates": (500_000, 20_000, 1_000, "| firm + year"),
    "20,000 rows, `C(firm)` of 2,000": (20_000, 2_000, 10, "+ C(firm)"),
}

if __name__ == "__main__":
    table = []
    for name, shape in PANELS.items():
        data, formulas = panel(*shape)
        run = partial(compare, data, formulas, cluster="firm")
        absorbed = data, [formula.replace("+ C(firm)", "| firm") for formula in formulas], "firm"
        [ours], peers = race(run), with_pyfixest(*absorbed) | with_r(*absorbed)
        memory = f"{peak_megabytes(run):.0f} MB, of {data.memory_usage().sum() / 1e6:.0f}"
        table.append([name, *against(ours, peers), memory])
    show(table, "work", "regreport", *peers, "extra peak memory, and the frame")
    run = partial(compare, *wide_category(30_000))
    print(
        "400 levels: {:.2f} s, and {:.2f} s in 100 folds".format(*race(run, partial(run, cv=100)))
    )
