"""`compare` against a loop over `smf.ols`, side by side: python benchmarks/speed.py"""

from functools import partial

from tabulate import tabulate
from timing import compare, loop, seconds
from workloads import WORKLOADS

if __name__ == "__main__":
    rows = []
    for name, make in WORKLOADS.items():
        data, formulas = make()
        ours, theirs = (seconds(partial(run, data, formulas)) for run in (compare, loop))
        rows.append([name, f"{ours:.3g} s", f"{theirs:.3g} s", f"{theirs / ours:.0f}×"])
    print(tabulate(rows, ["work", "regreport", "`smf.ols` loop", "ratio"], "github"))
