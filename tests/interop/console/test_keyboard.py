"""The console without a mouse."""

import re

from playwright.sync_api import expect


def tab_to(visitor, target):
    expect(target).to_be_visible()
    for _ in range(40):
        if target.evaluate("element => element === document.activeElement"):
            assert target.evaluate("element => element.matches(':focus-visible')")
            return
        visitor.page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {target}")


def use(visitor, target):
    tab_to(visitor, target)
    visitor.page.keyboard.press("Enter")


def test_a_table_is_found_tagged_and_rolled_back(visitor, bergy, counted):
    keys = visitor.page.keyboard
    expect(visitor.open().card("Namespaces")).to_be_visible()
    keys.press("/")
    # Enter need not wait for the results.
    keys.type("db.t\n")
    expect(visitor.main.get_by_role("link", name="db.t")).to_be_focused()
    keys.press("Enter")
    use(visitor, visitor.role("link", "History"))

    commits = visitor.main.get_by_role("option")
    tab_to(visitor, commits.first)
    keys.press("ArrowDown")
    keys.press("ArrowDown")
    expect(visitor.card("Snapshot").locator(".copyable")).to_have_text(counted[3])
    use(visitor, visitor.role("button", "Tag…"))
    expect(visitor.role("textbox", "Name")).to_be_focused()
    keys.type("a/b\n")
    expect(commits.nth(2)).to_contain_text("a/b")
    expect(visitor.role("button", "Tag…")).to_be_focused()

    # A second Enter, by habit, must not be the confirmation.
    use(visitor, visitor.role("button", "Roll back…"))
    expect(visitor.role("button", "Cancel")).to_be_focused()
    keys.press("Escape")
    expect(visitor.role("button", "Roll back…")).to_be_focused()
    keys.press("Enter")
    use(visitor, visitor.role("button", "Roll back"))
    expect(commits.nth(2)).to_contain_text("main")
    expect(commits.nth(2)).to_be_focused()
    assert len(bergy.scan("db.t")) == 4


def test_the_tree_is_walked(shop):
    keys = shop.page.keyboard
    shop.open("table", "shop", "orders", tab="metadata")
    use(shop, shop.role("button", "Skip to content"))
    expect(shop.main).to_be_focused()
    use(shop, shop.page.get_by_role("button", name="Snapshot"))
    expect(shop.page.get_by_role("option", name="Current")).to_be_focused()
    keys.type("aud")
    keys.press("Enter")
    expect(shop.main).to_contain_text("This commit wrote 1 manifest and reused 3.")

    tab_to(shop, shop.role("searchbox", "Filter"))
    keys.type("id < 10\n")
    expect(shop.stat("Data files read")).to_have_text("1 of 4")
    last = shop.card("Manifests").locator(".node").last
    use(shop, last)
    expect(last).to_have_attribute("aria-pressed", "true")
    expect(last).to_be_focused()


def test_a_charts_values_are_read_out(shop):
    chart = shop.open("table", "shop", "orders", tab="health").card("Largest partitions")
    tab_to(shop, chart.get_by_role("application"))
    expect(chart.get_by_role("status")).to_contain_text(re.compile(r"ordered_at_day=.*rows"))
