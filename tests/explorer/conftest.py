import os
import re
import shutil
import socket
import threading
from contextlib import ExitStack

import pytest
import uvicorn
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from scriptid.explorer.access import home_of
from scriptid.explorer.app import create_app
from tests.programs import require

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
expect.set_options(timeout=120_000)


@pytest.fixture
def client_of():
    """Returns a client of an index's web page, with no browser, that may make corrections."""

    def connect(index):
        app = create_app(index, None)
        client = TestClient(app, "http://127.0.0.1", raise_server_exceptions=False)
        client.headers["X-Token"] = re.search(r'"token" content="(.*?)"', client.get("/").text)[1]
        return client

    return connect


@pytest.fixture(scope="module")
def browser():
    """Chromium's headless shell, since the whole browser builds a window for each test's tabs."""
    chromium = shutil.which("chromium-headless-shell")
    require(chromium, "Chromium is not installed: Debian has chromium-headless-shell")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET, env={**os.environ})


@pytest.fixture
def tab_on(browser):
    """Returns a tab on an index's page. It must meet no error, and ask for nothing elsewhere."""
    troubles, urls = [], {}

    def serve(index, wrap):
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        config = uvicorn.Config(wrap(create_app(index, "secret")), log_config=None)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    def open_tab(index, path="./", wrap=lambda app: app, **options):
        url = urls[index] = urls.get(index) or serve(index, wrap)
        home = f"{url}{home_of('secret')}/"
        tab = stack.enter_context(browser.new_context(base_url=home, **options)).new_page()
        tab.set_default_timeout(120_000)
        tab.on("pageerror", troubles.append)
        tab.on("dialog", troubles.append)
        tab.on("console", lambda note: "Security Policy" in note.text and troubles.append(note))
        tab.on("request", lambda asked: "//127.0.0.1:" in asked.url or troubles.append(asked.url))
        tab.goto(f"{path}{'&' if '?' in path else '?'}token=secret")
        return tab

    with ExitStack() as stack:
        yield open_tab
    assert not troubles
