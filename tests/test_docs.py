import re
import shlex
import shutil
from pathlib import Path

import pytest

import regreport as rr
from regreport.cli import main
from regreport.judging.flags import KINDS

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


@pytest.mark.parametrize("name", PAGES)
def test_examples_run_and_links_lead_somewhere(name, tmp_path, monkeypatch):
    text = PAGES[name].read_text("utf-8")
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", text, re.S | re.M)), {})
    for arguments in re.findall(r"(?:^|/)regreport (sample_data/.*)$", text, re.M):
        assert main(shlex.split(arguments)) == 0
    for link in re.findall(r"\]\(([^)#]+)", text):
        assert (PAGES[name].parent / link).exists()


def test_every_flag_threshold_and_column_is_documented(penguins):
    statistics, reference = (PAGES[n].read_text("utf-8") for n in ("statistics.md", "reference.md"))
    for code, kind in KINDS.items():
        assert re.search(rf"`{code}`[^|]*\| {kind.severity} \|", statistics)
    for name, value in vars(rr.Thresholds()).items():
        assert f"`{name}` {value:g}" in statistics
    for name in (
        "table",
        "checks",
        "flags",
        "coefficients",
        "nested_tests",
        "diagnostics",
        "dropped",
    ):
        assert f"`{' '.join(getattr(penguins, name).columns)}`" in reference
