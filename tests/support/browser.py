"""Headless Chromium on the console. Needs the peers of the `console` suite."""

import os
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlencode

from playwright.sync_api import expect, sync_playwright

from support.command import PATIENCE_SECONDS

ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--font-render-hinting=none",
    # Whatever a page or the browser asks for, only loopback is reached.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    console.error(`${event.violatedDirective} refused ${event.blockedURI}`))"""
# Nothing is loading, fading or waiting for its font.
IS_AT_REST = """() => document.querySelector("main") && document.fonts.status === "loaded" &&
    !document.querySelector(".loading, [aria-busy=true]") && !document.getAnimations().length"""

expect.set_options(timeout=PATIENCE_SECONDS * 1000 / 4)


@contextmanager
def chromium(folder):
    root = Path(os.environ["BERGY_CONSOLE_DEBIAN"], "usr")
    libraries = root / "lib/x86_64-linux-gnu"
    fonts = folder / "fonts.conf"
    fonts.write_text(
        f"<fontconfig><dir>{root}/share/fonts</dir><cachedir>{folder}</cachedir></fontconfig>"
    )
    environment = {
        "HOME": str(folder),
        "LD_LIBRARY_PATH": f"{libraries}:{libraries}/pulseaudio",
        "FONTCONFIG_FILE": str(fonts),
    }
    with sync_playwright() as playwright:
        program = root / "lib/chromium/chromium-headless-shell"
        yield playwright.chromium.launch(executable_path=program, args=ARGUMENTS, env=environment)


def link(*parts, **parameters):
    """The fragment of a page, such as link("table", "db", "t", tab="rows")."""
    path = "/".join(quote(part, safe="") for part in parts)
    return f"#/{path}?{urlencode(parameters, quote_via=quote)}".removesuffix("?")


class Visitor:
    """A browser's tab with a profile of its own. `faults` has what no page may do."""

    def __init__(self, browser, url, **options):
        self.url = url
        self.faults = []
        self.context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
        self.context.set_default_timeout(PATIENCE_SECONDS * 1000 / 4)
        self.context.add_init_script(REPORT_VIOLATIONS)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("dialog", self.note_dialog)
        self.page.on("console", self.note_message)
        self.page.on("request", self.note_request)

    def note_dialog(self, dialog):
        self.faults.append(f"a script opened a dialog: {dialog.message}")
        dialog.dismiss()

    def note_message(self, message):
        # The browser logs each refusal by the server, which the page then explains.
        is_refusal = message.text.startswith("Failed to load resource")
        if message.type in ("error", "warning") and not is_refusal:
            self.faults.append(message.text)

    def note_request(self, request):
        if not request.url.startswith(f"{self.url}/"):
            self.faults.append(f"a request left the server: {request.url}")

    def open(self, *parts, **parameters):
        self.page.goto(f"{self.url}/{link(*parts, **parameters)}")
        return self

    def settle(self):
        self.page.evaluate("new Promise(requestAnimationFrame)")
        self.page.wait_for_function(IS_AT_REST)

    @property
    def main(self):
        return self.page.get_by_role("main")

    def role(self, role, name=None):
        """A string must be the whole name."""
        return self.page.get_by_role(role, name=name, exact=True)

    def card(self, title):
        return self.role("region", title)

    def stat(self, label):
        return self.role("group", label).locator("strong")

    def go_to_tab(self, label):
        self.role("navigation", "Sections").get_by_role("link", name=label).click()

    def choose(self, picker, option):
        self.page.get_by_role("button", name=picker).click()
        self.page.locator(".popover").get_by_role("option", name=option).click()

    def enter(self, field, text):
        self.role("searchbox", field).fill(text)
        self.page.keyboard.press("Enter")

    def cells(self, table):
        """The text of a table's body, row by row."""
        rows = self.role("table", table).locator("tbody tr")
        expect(rows.first).to_be_visible()
        return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")

    def sign_in(self, credential):
        name, secret = credential.split(":")
        self.page.get_by_label("Name", exact=True).fill(name)
        self.page.get_by_label("Secret", exact=True).fill(secret)
        self.page.keyboard.press("Enter")
