"""A real JupyterLab on loopback, and what a person does in it."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

import nbexact

#: Generous, for a busy machine. Nothing waits this long unless it fails.
PATIENCE = 180
_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.expose_app_in_browser=True",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
]
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # Cells out of view are otherwise absent from the page.
    "notebook-extension/tracker": {"windowingMode": "none"},
}


@contextmanager
def serving(folder, home, *options):
    """Starts a server, and yields a function that waits for it and returns its address."""
    for name, settings in _SETTINGS.items():
        path = home / f".jupyter/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("JUPYTER", "XDG", "IPYTHON"))}
    # What an install puts beside Jupyter, as it is in the checkout today.
    beside = Path(nbexact.__file__).with_name("_web") / "desk" / "jupyter"
    environment |= {"JUPYTER_CONFIG_PATH": str(beside / "etc"), "JUPYTER_PATH": str(beside / "share")}
    log = home / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *_OPTIONS, *options],
            cwd=folder,
            env=environment | {"HOME": str(home)},
            stdout=output,
            stderr=output,
        )

    def address():
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(r"http://127\.0\.0\.1:[1-9]\d*/lab\?token=\w+", log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        return found[0]

    try:
        yield address
    finally:
        server.terminate()
        try:
            server.wait(30)
        except subprocess.TimeoutExpired:
            server.kill()


class Lab:
    """One person's browser. Screenshots go to the folder `pictures`, if there is one."""

    def __init__(self, chromium, address, pictures=None):
        expect.set_options(timeout=PATIENCE * 1000)
        context = chromium.new_context(viewport={"width": 1300, "height": 1100})
        context.set_default_timeout(PATIENCE * 1000)
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
        self.page, self._pictures = context.new_page(), pictures
        self.page.goto(address)
        self.page.wait_for_function("window.jupyterapp")
        self.page.evaluate("jupyterapp.restored.then(() => null)")
        #: The tab in front.
        self.tab = self.page.locator("#jp-main-dock-panel > .jp-MainAreaWidget:not(.lm-mod-hidden)")
        self.frame = self.tab.frame_locator("iframe")

    def picture(self, name):
        if self._pictures:
            self.page.screenshot(path=f"{self._pictures}/{name}.png", animations="disabled")

    def menu(self, menu, item):
        self.page.get_by_role("menuitem", name=menu, exact=True).click()
        self.page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()

    def press(self, row, column, outcome="success"):
        """A button of the formgrader's tables. Returns the log that it shows."""
        self.frame.locator("tr", has_text=row).locator(f"td.{column} a").click()
        modal = self.frame.locator(".modal.in")
        text = modal.inner_text()
        self.picture(f"{column}-{outcome}")
        assert modal.get_attribute("id") == f"{outcome}-modal", text
        # A click during the dialog's animation is lost.
        modal.evaluate("modal => void $(modal).removeClass('fade').modal('hide')")
        expect(self.frame.locator(".modal, .modal-backdrop")).to_have_count(0)
        return text

    def saving(self, thing):
        """A block that ends when the formgrader has stored a grade or a comment."""
        return self.page.expect_response(lambda r: f"/api/{thing}/" in r.url and r.request.method == "PUT")

    def cell(self, text):
        return self.tab.locator(".jp-CodeCell").filter(has=self.page.locator(".cm-content", has_text=text))

    def answer(self, part, code):
        editor = self.cell(re.compile(rf"^{part} = ")).locator(".cm-content")
        editor.click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)

    def run_all(self):
        self.page.wait_for_function(
            "jupyterapp.shell.currentWidget.sessionContext?.session?.kernel?.status === 'idle'"
        )
        self.command("notebook:run-all-cells")

    def command(self, name):
        """What a menu item does, but it returns only when that is done."""
        self.page.evaluate("name => jupyterapp.commands.execute(name).then(() => null, () => null)", name)

    def dialog(self, name):
        """Read JupyterLab's dialog, and close it."""
        dialog = self.page.locator(".jp-Dialog")
        text = dialog.inner_text()
        self.picture(name)
        dialog.locator(".jp-Dialog-footer button").last.click()
        expect(dialog).to_have_count(0)
        return text
