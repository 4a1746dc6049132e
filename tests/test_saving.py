import os
import re
import subprocess
import sys
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

import regreport as rr


def test_the_same_input_gives_the_same_bytes_in_any_process(tmp_path):
    script = """
import regreport as rr
data = rr.load_sample("penguins")
formulas = {"Größe": "body_mass_g ~ species * sex + year", "B": "np.log(body_mass_g) ~ island"}
rr.compare(data, formulas, cv=5).report().save("r.html", "r.md", "r.json", "r.txt")
"""
    written = []
    for seed in "12":
        (folder := tmp_path / seed).mkdir()
        settings = {**os.environ, "PYTHONHASHSEED": seed, "LC_ALL": "C", "PYTHONUTF8": "0"}
        subprocess.run(
            [sys.executable, "-"], input=script.encode(), cwd=folder, env=settings, check=True
        )
        written.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert written[0] == written[1]
    assert "Größe".encode() in written[0]["r.html"]


def test_markdown_has_its_charts_beside_it(penguins, tmp_path):
    penguins.save(tmp_path / "my (1).md")
    links = re.findall(r"^!\[.*\]\((.*)\)$", (tmp_path / "my (1).md").read_text("utf-8"), re.M)
    assert len(links) == 6
    for link in links:
        assert ElementTree.parse(tmp_path / unquote(link)).getroot().tag.endswith("}svg")


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_leaves_earlier_reports_whole(penguins, tmp_path, monkeypatch, failure):
    earlier = {tmp_path / "r.json": "old json", tmp_path / "r.txt": "old text"}
    for path, text in earlier.items():
        path.write_text(text)
    synced = []

    def fail_on_the_second(descriptor):
        synced.append(descriptor)
        if len(synced) == 2:
            raise failure

    monkeypatch.setattr(os, "fsync", fail_on_the_second)
    with pytest.raises((rr.RegreportError, KeyboardInterrupt)):
        penguins.report().save(*earlier)
    assert {path: path.read_text() for path in tmp_path.iterdir()} == earlier


@pytest.mark.skipif(os.name != "posix", reason="needs links and file modes")
def test_a_private_report_stays_private_and_a_link_stays_a_link(penguins, tmp_path):
    (real := tmp_path / "real.json").touch(0o600)
    (link := tmp_path / "link.json").symlink_to(real)
    penguins.save(link)
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600
    assert real.read_text("utf-8") == penguins.to_json()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("r.pdf", "format"), ("absent/r.json", "folder exists"), ("d.json", "is a folder")],
)
def test_a_bad_path_is_explained(penguins, tmp_path, name, cause):
    (tmp_path / "d.json").mkdir()
    with pytest.raises(rr.RegreportError, match=cause):
        penguins.save(tmp_path / name)
