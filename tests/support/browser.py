"""A page in real Chromium that can reach only files and this machine's loopback."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@contextmanager
def open_page(color_scheme="light"):
    chromium = shutil.which("chromium")
    if not chromium:
        raise RuntimeError("`chromium` is not on PATH. Install it, as with `apt install chromium`.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        try:
            viewport = {"width": 1280, "height": 900}
            yield browser.new_context(color_scheme=color_scheme, viewport=viewport).new_page()
        finally:
            browser.close()
