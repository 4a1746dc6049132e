"""`compare` against pyfixest and R, where they are installed: python benchmarks/peers.py"""

import shutil
import subprocess
import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
from timing import compare, race, show
from workloads import mixed


def with_pyfixest(data: pd.DataFrame, formulas: list[str], cluster: str = "") -> dict[str, float]:
    if not find_spec("pyfixest"):
        return {}
    import pyfixest

    def run(rows: pd.DataFrame) -> None:
        for formula in formulas:
            errors = {"CRV1": cluster} if cluster else "iid"
            pyfixest.feols(formula, rows, vcov=errors, copy_data=False, store_data=False, lean=True)

    run(data.head(1000))  # it compiles on first use
    return {"pyfixest": race(partial(run, data))[0]}


def with_r(data: pd.DataFrame, formulas: list[str], cluster: str = "") -> dict[str, float]:
    """Timed inside R, once the data is loaded."""
    if not shutil.which("Rscript"):
        return {}
    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(path := Path(folder, "data.csv"), index=False)
        script = Path(__file__).with_name("peers.R")
        in_r = [formula.replace("np.log", "log") for formula in formulas]
        printed = subprocess.check_output(["Rscript", script, path, cluster, *in_r], text=True)
    pairs = (line.rsplit(" ", 1) for line in printed.splitlines())
    return {name: float(time) for name, time in pairs}


def against(ours: float, peers: dict[str, float]) -> list[str]:
    return [f"{ours:.3g} s", *(f"{time:.3g} s ({time / ours:.1f}×)" for time in peers.values())]


if __name__ == "__main__":
    table = []
    for rows in 1_000, 100_000, 1_000_000:
        work = mixed(rows)
        [ours], peers = race(partial(compare, *work)), with_pyfixest(*work) | with_r(*work)
        table.append([f"{rows:,}", *against(ours, peers)])
    show(table, "rows", "regreport", *peers)
