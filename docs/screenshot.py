"""Remakes docs/report.png. Needs the `test` extra, and chromium on PATH."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import regreport as rr
from regreport.cli.formulas import lines_of, named
from regreport.resources import SAMPLE_DATA

formulas = named(lines_of(SAMPLE_DATA / "penguins_formulas.txt"))
html = rr.compare(rr.load_sample("penguins"), formulas).to_html(
    title="What predicts a penguin's weight?",
    labels={
        "body_mass_g": "body mass",
        "flipper_length_mm": "flipper length",
        "bill_depth_mm": "bill depth",
    },
    units={"body_mass_g": "g", "flipper_length_mm": "mm", "bill_depth_mm": "mm"},
)
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 960, "height": 800})
    page.set_content(html)
    height = page.locator(".rr-cautions").bounding_box()["y"]
    page.set_viewport_size({"width": 960, "height": int(height)})
    page.screenshot(path=Path(__file__).with_name("report.png"))
