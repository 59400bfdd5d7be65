"""Every page in light, in dark and on a phone, judged by axe. Pictures go to build/screenshots."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.command import ROOT, Bergy
from support.server import Server, add_principal

PICTURES = ROOT / "build/screenshots"
LOOKS = {
    "light": {"color_scheme": "light"},
    "dark": {"color_scheme": "dark"},
    "phone": {"viewport": {"width": 390, "height": 844}},
}
TABS = ["overview", "rows", "evolution", "history", "metadata", "health", "connect"]
ORDERS = ("table", "shop", "orders")
PAGES = {
    "catalog": ((), {}),
    "namespace": (("browse", "shop"), {}),
    "search": (("search",), {"q": "o"}),
    **{tab: (ORDERS, {"tab": tab}) for tab in TABS},
    "filter": (ORDERS, {"tab": "metadata", "filter": "id = 16500"}),
    "bad-filter": (ORDERS, {"tab": "rows", "filter": "cupon IS NULL"}),
    "view": (("view", "shop", "daily_revenue"), {}),
    "not-found": (("table", "shop", "refunds"), {}),
    **{tab: (("admin",), {"tab": tab}) for tab in ["accounts", "changes", "audit"]},
}
JUDGE = """async () => (await axe.run({ preload: false })).violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`))"""


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """The address of a demo where one signs in, and an administrator's credential."""
    shutil.rmtree(PICTURES, ignore_errors=True)
    with Bergy(tmp_path_factory.mktemp("guarded")) as bergy:
        bergy.run("demo", "--no-serve", "--warehouse", bergy.warehouse)
        add_principal(bergy, "etl", "write namespace shop", "read catalog")
        credential = add_principal(bergy, "admin", "manage catalog")
        yield Server(bergy, "--audit-log", "audit.log").url, credential


@pytest.mark.parametrize("look", LOOKS)
def test_every_page_is_accessible_and_fits_the_window(visit, guarded, look):
    url, credential = guarded
    visitor = visit(url, **LOOKS[look])
    page = visitor.page
    page.add_init_script(
        path=Path(os.environ["BERGY_CONSOLE_NODE"], "node_modules/axe-core/axe.min.js")
    )
    flaws = []

    def judge(name):
        visitor.settle()
        page.screenshot(path=PICTURES / look / f"{name}.png", caret="initial")
        flaws.extend(f"{name}: {flaw}" for flaw in page.evaluate(JUDGE))
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            flaws.append(f"{name} is wider than the window")

    visitor.open()
    judge("sign-in")
    visitor.sign_in(credential)
    expect(visitor.card("Namespaces")).to_be_visible()
    for name, (parts, parameters) in PAGES.items():
        visitor.open(*parts, **parameters)
        judge(name)
    visitor.open(*ORDERS, tab="history").main.get_by_role("option").nth(6).click()
    for name, button in [("rollback", "Roll back…"), ("tag", "Tag…")]:
        visitor.role("button", button).click()
        judge(name)
        page.keyboard.press("Escape")
    visitor.open(*ORDERS, tab="health").role("button", "Run maintenance…").click()
    judge("maintenance")
    assert not flaws, "\n".join(flaws)


def test_the_theme_follows_the_system_until_one_is_chosen(shop):
    body = shop.open().page.locator("body")
    light, dark = "rgb(245, 247, 250)", "rgb(13, 17, 23)"
    expect(body).to_have_css("background-color", light)
    shop.page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)
    shop.role("radio", "Light").click()
    expect(body).to_have_css("background-color", light)
    shop.page.reload()
    expect(body).to_have_css("background-color", light)
