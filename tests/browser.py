"""Headless Chromium with the network off. A test module takes the fixtures with `from browser import ...`."""

import shutil
from dataclasses import dataclass, field

import pytest


@dataclass
class Visit:
    #: Playwright's page.
    page: object
    #: Console messages, uncaught errors, dialogs, and requests for anything but the page itself.
    complaints: list = field(default_factory=list)


@pytest.fixture(scope="module")
def chromium():
    # The first draws the same pages without a browser's own windows, and so is quicker.
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("There is no chromium on PATH, so the pages were not tried in a browser.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """`visit(path, width=1100, **options)` opens a file; the options are those of Playwright's contexts."""
    contexts = []

    def open_file(path, width=1100, **options):
        contexts.append(
            chromium.new_context(offline=True, viewport={"width": width, "height": 800}, **options)
        )
        page = contexts[-1].new_page()
        opened = Visit(page)
        complain = opened.complaints.append
        page.on("console", lambda message: complain(message.text))
        page.on("pageerror", lambda error: complain(str(error)))
        page.on("dialog", lambda dialog: (complain(f"dialog: {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda r: r.url.startswith(("data:", path.as_uri())) or complain(r.url))
        page.goto(path.as_uri())
        return opened

    yield open_file
    for context in contexts:
        context.close()
