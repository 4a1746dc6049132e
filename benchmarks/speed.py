"""`compare` against a loop over `smf.ols`, side by side: python benchmarks/speed.py"""

from functools import partial

from timing import compare, loop, race, show
from workloads import WORKLOADS

if __name__ == "__main__":
    rows = []
    for name, make in WORKLOADS.items():
        work = make()
        ours, theirs = race(partial(compare, *work), partial(loop, *work))
        rows.append([name, f"{ours:.3g} s", f"{theirs:.3g} s", f"{theirs / ours:.0f}×"])
    show(rows, "work", "regreport", "`smf.ols` loop", "ratio")
