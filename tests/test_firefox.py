"""The page, printed from a real Firefox, which is driven over WebDriver BiDi."""

import json
import subprocess
from base64 import b64decode
from contextlib import closing
from importlib.util import find_spec
from unicodedata import normalize

from browsers import program, serving, unavailable
from bs4 import BeautifulSoup

# On top of what Firefox turns off under remote control, such as updates and telemetry.
OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.region.network.url": "",
    "browser.newtabpage.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}


def printed(page, profile):
    firefox = program("firefox-esr")
    find_spec("websocket") or unavailable("websocket-client is not installed")
    from websocket import create_connection

    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in OFFLINE.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [firefox, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    environment = {"HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    with serving(command, profile, "WebDriverBiDiServer.json", **environment) as announcement:
        address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(announcement.read_text()))
        with closing(create_connection(address, 120, suppress_origin=True)) as socket:

            def ask(method, **params):
                socket.send(json.dumps({"id": 1, "method": method, "params": params}))
                answer = json.loads(socket.recv())
                assert answer["type"] == "success", answer
                return answer["result"]

            ask("session.new", capabilities={})
            tab = ask("browsingContext.create", type="tab")["context"]
            ask("browsingContext.navigate", context=tab, url=page.as_uri(), wait="complete")
            return b64decode(ask("browsingContext.print", context=tab)["data"])


def letters(text):
    """Without spaces or ligatures."""
    return "".join(normalize("NFKC", text).split())


def test_printing_opens_what_is_folded(penguins, tmp_path):
    penguins.save(page := tmp_path / "report.html")
    (pdf := tmp_path / "report.pdf").write_bytes(printed(page, tmp_path))
    text = subprocess.check_output([program("pdftotext"), "-raw", pdf, "-"], encoding="utf-8")
    soup = BeautifulSoup(page.read_text("utf-8"), "html.parser")
    assert not soup.select("script, details[open]")
    folded = [part.get_text() for part in soup.select("details :is(p, dd)")]
    assert len(folded) > 20
    on_paper = letters(text)
    assert [each for each in folded if letters(each) not in on_paper] == []
