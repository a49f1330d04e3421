"""The view in real Chromium."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from command import PATIENCE

_QUIET = "--disable-background-networking", "--disable-component-update", "--disable-sync"


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium: apt install chromium")
    with playwright.sync_playwright() as driver:
        flags = [*_QUIET, "--enable-unsafe-swiftshader"]
        browser = driver.chromium.launch(executable_path=path, args=flags)
        try:
            yield browser
        finally:
            browser.close()


def opened(browser, address, script=""):
    """Return a page, with the `requests` that it made and the `errors` that it raised."""
    page = browser.new_page(viewport={"width": 800, "height": 600})
    page.set_default_timeout(1000 * PATIENCE)
    page.requests, page.errors = [], []
    page.on("request", lambda request: page.requests.append(request.url))
    page.on("pageerror", lambda error: page.errors.append(error))
    page.add_init_script(script)
    page.goto(address)
    return page


@contextmanager
def serving(*arguments):
    """Yield the address of a command's view. It must end cleanly when it is told to."""
    command = [sys.executable, "-m", "surefoot", *map(str, arguments), "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            told = ""
            while not (found := re.search(r"open (http://\S+)", told)):
                line = process.stderr.readline()
                assert line, told
                told += line
            process.address = found[1]
            yield process
        finally:
            process.terminate()
            process.output, errors = process.communicate(timeout=PATIENCE)
    assert "Traceback" not in errors, errors
