"""What the tests in real browsers share."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


def unavailable(reason):
    (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or unavailable(f"{name} is not on PATH")


@contextmanager
def chromium():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def serving(command, folder, announcement, **environment):
    """Runs a server, and gives the file in which it says where it listens."""
    log = folder / "server.log"
    with (
        log.open("w") as out,
        subprocess.Popen(command, env=os.environ | environment, stdout=out, stderr=out) as server,
    ):
        try:
            deadline = time.monotonic() + 120
            while not (found := [f for f in folder.glob(announcement) if f.stat().st_size]):
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield found[0]
        finally:
            server.terminate()
