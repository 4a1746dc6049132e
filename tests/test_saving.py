import os
import re
import subprocess
import sys
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

import regreport as rr
from regreport.cli import main


def test_the_same_input_gives_the_same_bytes_in_any_process(tmp_path):
    script = """
import regreport as rr
data = rr.load_sample("penguins")
formulas = {"Größe": "body_mass_g ~ species * sex + year", "B": "np.log(body_mass_g) ~ island"}
suffixes = "html", "md", "json", "txt", "docx", "xlsx", "eml"
rr.compare(data, formulas, cv=5).report().save(*(f"r.{suffix}" for suffix in suffixes))
"""
    written = []
    for seed in "12":
        (folder := tmp_path / seed).mkdir()
        settings = {**os.environ, "PYTHONHASHSEED": seed, "LC_ALL": "C", "PYTHONUTF8": "0"}
        settings["TZ"] = f"UTC+{seed}"  # so that the clocks differ, however quick the run
        subprocess.run(
            [sys.executable, "-"], input=script.encode(), cwd=folder, env=settings, check=True
        )
        written.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert written[0] == written[1]
    assert "Größe".encode() in written[0]["r.html"]


def test_markdown_has_its_charts_beside_it(penguins, tmp_path):
    penguins.save(tmp_path / "my (1).md")
    links = re.findall(r"^!\[.*\]\((.*)\)$", (tmp_path / "my (1).md").read_text("utf-8"), re.M)
    assert len(links) == 9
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
    [
        ("r.pdf", "format"),
        ("absent/r.json", "folder exists"),
        ("d.json", "is a folder"),
        ("r" * 300 + ".txt", "Check the name"),
        ("r\0.txt", "Check the name"),
    ],
)
def test_a_bad_path_is_explained(penguins, tmp_path, name, cause):
    (tmp_path / "d.json").mkdir()
    with pytest.raises(rr.RegreportError, match=cause):
        penguins.save(tmp_path / name)


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_charts_are_as_private_as_their_markdown(data, tmp_path):
    for name, mode in ("r.md", 0o640), ("r-error.svg", 0o666), ("r-qq.svg", 0o600):
        (tmp_path / name).touch()
        (tmp_path / name).chmod(mode)
    rr.compare(data, "y ~ a").save(tmp_path / "r.md")
    modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()}
    assert modes.pop("r-qq.svg") == 0o600
    assert list(modes.values()) == [0o640] * 5


@pytest.mark.parametrize("name", ["r.md", "r-error.svg"])
def test_a_read_only_file_is_refused_and_nothing_is_written(data, tmp_path, name):
    (kept := tmp_path / name).write_text("signed off")
    kept.chmod(0o444)
    with pytest.raises(rr.RegreportError, match=f"{name}: it is read-only"):
        rr.compare(data, "y ~ a").report().save(tmp_path / "r.txt", tmp_path / "r.md")
    assert {path: path.read_text() for path in tmp_path.iterdir()} == {kept: "signed off"}


def test_a_tilde_is_the_home_folder_only_before_a_slash(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (home := tmp_path / "home").mkdir()
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(home))
    data.to_csv(tmp_path / "~data.csv", index=False)
    rr.compare(data, "y ~ a").report().save("~name.txt", "~/r.txt")
    assert main(["~data.csv", "-f", "y ~ a", "-o", "~other.txt"]) == 0
    assert set(tmp_path.rglob("*.txt")) == {
        tmp_path / n for n in ("~name.txt", "~other.txt", "home/r.txt")
    }
    assert main(["~data.csv", "-f", "y ~ a", "-o", "~no such user/r.txt"]) == 2
