"""The graph of snapshots, and rollback and tagging from it."""

import re
import subprocess

from playwright.sync_api import expect

from support.command import ROOT

TABLE = ("table", "db", "t")


def ids(bergy, **options):
    return sorted(row["id"] for row in bergy.scan("db.t", **options))


def commits(visitor):
    return visitor.role("listbox", "Snapshots").get_by_role("option")


def test_lanes_are_laid_out_as_their_own_tests_say():
    subprocess.run(["node", "--test", "tests/*.test.ts"], cwd=ROOT / "web", check=True)


def test_the_graph_has_every_snapshot_with_its_branches_and_tags(shop, demo):
    metadata = demo.metadata("shop.orders")
    newest_first = [str(snapshot["snapshot-id"]) for snapshot in reversed(metadata["snapshots"])]
    shop.open("table", "shop", "orders", tab="history")
    expect(commits(shop).locator("code")).to_have_text(newest_first)
    places = {}
    for name, ref in metadata["refs"].items():
        row = newest_first.index(str(ref["snapshot-id"]))
        expect(commits(shop).nth(row).get_by_title(f"{ref['type']} {name}")).to_be_visible()
        places[name] = shop.main.locator(".lanes g").nth(row).locator("circle").last
    lanes = {name: place.get_attribute("cx") for name, place in places.items()}
    assert lanes["main"] == lanes["audited"] != lanes["refunds"]

    shop.choose("Show", "audited")
    expect(commits(shop).locator("code")).to_have_text(newest_first[-4:])


def test_a_commit_shows_what_it_added_and_removed(visitor, bergy, counted):
    [written] = bergy.sql("INSERT OVERWRITE db.t VALUES (7), (8); FROM db.t.files")
    visitor.open(*TABLE, tab="history")
    assert visitor.cells("What the commit added and removed")[:2] == [
        ["Stored rows", "+2", "−6", "2"],
        ["Data files", "+1", "−6", "1"],
    ]
    files = visitor.card("Files changed")
    expect(files.get_by_role("listitem")).to_have_count(7)
    files.get_by_role("radio", name="Added").click()
    expect(files.locator(".file-name")).to_have_attribute("title", written["file_path"])

    visitor.card("Snapshot").get_by_role("link", name=counted[-1]).click()
    expect(commits(visitor).nth(1)).to_have_attribute("aria-selected", "true")
    visitor.role("link", "Its rows").click()
    expect(visitor.card("6 rows")).to_be_visible()


def test_a_link_to_an_old_snapshot_finds_its_page(visitor, visit, server, bergy, counted):
    bergy.sql("INSERT INTO db.t VALUES (9);" * 50)
    visitor.open(*TABLE, tab="history")
    visitor.role("navigation", "Pages of snapshots").get_by_label("Next page").click()
    commits(visitor).filter(has_text=counted[1]).click()
    expect(visitor.page).to_have_url(re.compile(counted[1]))

    other = visit(server.url)
    other.page.goto(visitor.page.url)
    expect(other.main).to_contain_text("51–56 of 56 snapshots")
    expect(other.main.get_by_role("option", selected=True)).to_contain_text(counted[1])
    # The last snapshot of the first page has its parent on the second.
    other.role("navigation", "Pages of snapshots").get_by_label("Previous page").click()
    expect(commits(other)).to_have_count(50)
    commits(other).last.click()
    other.card("Snapshot").get_by_role("link", name=counted[-1]).click()
    expect(commits(other)).to_have_count(6)
    other.page.go_back()
    expect(commits(other)).to_have_count(50)


def test_a_rollback_waits_for_confirmation_and_can_be_undone(visitor, bergy, counted):
    visitor.open(*TABLE, tab="history", snapshot=counted[1])
    visitor.role("button", "Roll back…").click()
    expect(visitor.role("alertdialog")).to_contain_text("This undoes 4 commits.")
    visitor.role("button", "Cancel").click()
    assert ids(bergy) == list(range(6))

    visitor.role("button", "Roll back…").click()
    visitor.role("button", "Roll back").click()
    expect(commits(visitor).filter(has_text="main")).to_contain_text(counted[1])
    assert ids(bergy) == [0, 1]

    commits(visitor).first.click()
    expect(visitor.card("Snapshot")).to_contain_text("rolled back")
    visitor.role("button", "Roll back…").click()
    visitor.role("button", "Roll back").click()
    expect(commits(visitor).first).to_contain_text("main")
    assert ids(bergy) == list(range(6))


def test_a_rollback_never_undoes_a_commit_that_was_not_shown(visitor, bergy, counted):
    visitor.open(*TABLE, tab="history", snapshot=counted[4])
    visitor.role("button", "Roll back…").click()
    dialog = visitor.role("alertdialog")
    expect(dialog).to_contain_text("This undoes 1 commit.")
    bergy.sql("INSERT INTO db.t VALUES (6)")
    visitor.role("button", "Roll back").click()
    expect(dialog.get_by_role("alert")).to_be_visible()
    expect(dialog).to_contain_text("This undoes 2 commits.")
    assert ids(bergy) == list(range(7))


def test_a_rollback_without_an_answer_says_that_it_may_have_happened(visitor, bergy, counted):
    visitor.page.route("**/rollback", lambda route: (route.fetch(), route.abort()))
    visitor.open(*TABLE, tab="history", snapshot=counted[0])
    visitor.role("button", "Roll back…").click()
    visitor.role("button", "Roll back").click()
    expect(visitor.role("alertdialog")).to_contain_text("may or may not have happened")
    visitor.role("button", "Cancel").click()
    expect(commits(visitor).last).to_contain_text("main")
    assert ids(bergy) == [0]


def test_a_tag_needs_a_new_name(visitor, bergy, counted):
    bergy.sql("ALTER TABLE db.t CREATE TAG taken")
    visitor.open(*TABLE, tab="history", snapshot=counted[2])
    visitor.role("button", "Tag…").click()
    name = visitor.role("textbox", "Name")
    name.press("Enter")
    expect(name).to_have_attribute("aria-invalid", "true")
    name.fill("taken")
    name.press("Enter")
    expect(visitor.role("dialog").get_by_role("alert")).to_contain_text("taken")
    name.fill("first three")
    name.press("Enter")
    expect(commits(visitor).filter(has_text=counted[2])).to_contain_text("first three")
    assert ids(bergy, as_of="first three") == [0, 1, 2]
    assert ids(bergy, as_of="taken") == list(range(6))
