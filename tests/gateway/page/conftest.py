"""Driving the pages in Chromium."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

_OFF_THE_NETWORK = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # gateway.test stands for a host on plain http, which a browser trusts less than loopback.
    "--host-resolver-rules=MAP gateway.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_PATIENCE = 60_000


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, so it must not outlive the tests that use it."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium")
    expect.set_options(timeout=_PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_OFF_THE_NETWORK)


class Visitor:
    """A person at a page. Whatever the browser complains of is collected in `faults`."""

    def __init__(self, page, url):
        self.page, self.faults = page, []
        self.box = page.get_by_role("textbox", name="Message")
        self.replies, self.said = page.locator(".reply"), page.locator(".said [dir]")
        self._port = urlsplit(url).port
        page.on("console", self._hear)
        page.on("pageerror", self.faults.append)
        page.on("request", lambda request: urlsplit(request.url).port == self._port or self.faults.append(request.url))

    def _hear(self, message):
        if message.type in ("error", "warning"):
            self.faults.append(f"{message.text} {message.location['url']}")

    def send(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def say(self, text):
        before = self.replies.count()
        self.send(text)
        expect(self.replies).to_have_count(before + 1)
        return self.replies.nth(before)

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def forgive_failed_requests(self):
        self.faults[:] = [fault for fault in self.faults if not str(fault).startswith("Failed to load resource")]


@pytest.fixture
def visit(browser):
    """Open a URL in a new profile. The test fails on any console error, and on any request to another origin."""
    visitors = []

    def open_page(url, script="", **options):
        context = browser.new_context(reduced_motion="reduce", **options)
        context.set_default_timeout(_PATIENCE)
        if script:
            context.add_init_script(script)
        visitors.append(Visitor(context.new_page(), url))
        visitors[-1].page.goto(url)
        return visitors[-1]

    yield open_page
    faults = [fault for visitor in visitors for fault in visitor.faults]
    for visitor in visitors:
        visitor.page.context.close()
    assert faults == []


@pytest.fixture
def meet(install, live_server, visit):
    """Install an NPC of these intents, and open its page."""

    def start(*intents, plugins=(), browsing=None, **config):
        install("bot", *intents, **config)
        return visit(f"{live_server(plugins)}/bot/chat/", **(browsing or {}))

    return start
