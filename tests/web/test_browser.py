"""The page as a designer uses it, in headless Chromium against the real command."""

import csv
import os
import shutil
import zipfile
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.generator import generate_rooms

MARKUP = '<img src=x onerror="document.title=1"></title></svg><b>'
TOKEN = "a-long-enough-token"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def link(browser, serving, tmp_path_factory):
    folder, rooms = tmp_path_factory.mktemp("served"), list(generate_rooms(600))
    first, *others = rooms[0].objects
    twin = replace(rooms[0], id=MARKUP, objects=(replace(first, description="=1+1"), *others))
    RoomLibrary.build([*rooms, twin], folder / "index")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CR_REFINER_HOME", str(folder / "home"))
        patch.delenv("CR_REFINER_MODEL", raising=False)
        with serving("--index", folder / "index", "--token", TOKEN) as printed:
            yield printed


@pytest.fixture
def page(browser, link):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page, faults, fetched = context.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(link)
        yield page
        assert not faults
        assert all(url.removeprefix("blob:").startswith(link.partition("#")[0]) for url in fetched)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def pick(page, room="demo/bedroom-1"):
    page.locator(f'#gallery [data-room="{room}"]').click()
    expect(page.locator("#reference .card")).to_have_attribute("data-room", room)


def say(page, text):
    page.get_by_label("What would you change?").fill(text)
    page.keyboard.press("Enter")


def chips(page):
    return page.locator("#chips li.chip")


def exported(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return download.value.path()


def test_pick_edit_twice_undo_adopt_reload_and_export(page):
    pick(page)
    say(page, "make the nightstands marble")
    say(page, "lose the wardrobe")
    expect(chips(page)).to_contain_text(["marble", "wardrobe"])
    expect(page.locator("#reference .removed")).to_have_count(1)
    expect(page.locator("#results .card").first.locator(".met")).to_have_count(2)

    button(page, "Undo").click()
    expect(chips(page)).to_have_count(1)
    first, second = (page.locator("#results .card").nth(n) for n in (0, 1))
    adopted = second.get_attribute("data-room")
    button(first, "Shortlist").click()
    expect(button(first, "Shortlisted")).to_be_focused()
    button(second, "Edit this one").click()
    expect(page.locator("#reference .card")).to_have_attribute("data-room", adopted)

    page.reload()
    expect(page.locator("#reference .card")).to_have_attribute("data-room", adopted)
    button(page, "Shortlist 1").click()
    page.get_by_label("Note").fill("Lighter by the bed")
    client_page = exported(page, "Page for the client").read_text(encoding="utf-8")
    assert "Lighter by the bed" in client_page and "demo/" not in client_page
    assert "marble" in exported(page, "Schedule (CSV)").read_text(encoding="utf-8").lower()
    assert zipfile.ZipFile(exported(page, "Plans (SVG)")).namelist() == ["before.svg", "option-1.svg"]


def test_markup_stays_text_and_a_formula_stays_text(page):
    pick(page)
    twin = page.locator("#results .card").first
    expect(twin).to_have_attribute("data-room", MARKUP)
    twin.locator(".enlarge").click()
    expect(page.locator("#compared .id").last).to_have_text(MARKUP)
    with page.expect_download() as download:
        button(page, "Download this plan (SVG)").last.click()
    assert not any(element.tag.endswith("img") for element in ElementTree.parse(download.value.path()).iter())
    page.keyboard.press("Escape")
    button(twin, "Shortlist").click()
    say(page, MARKUP)
    expect(page.locator(".chip.unused").first).to_be_visible()
    button(page, "Shortlist 1").click()
    with exported(page, "Schedule (CSV)").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=1+1" in cells and "=1+1" not in cells
    assert page.locator("img[src=x], b").count() == 0 and page.title() == "CR-Refiner"


def test_a_near_miss_is_relaxed_and_a_chip_removed_with_one_click_each(page):
    pick(page)
    say(page, "a glass wardrobe")
    expect(page.locator("#summary")).to_contain_text("No match")
    expect(page.locator("#results .near .missed").first).to_be_visible()
    page.locator("#notes button").first.click()
    expect(page.locator("#results .near")).to_have_count(0)
    say(page, "a bed under 1.6 m wide")
    expect(chips(page).last).to_contain_text("1.60 m")
    page.get_by_label("Feet and inches").check()
    expect(chips(page).last).to_contain_text("5′3″")
    chips(page).last.get_by_role("button").click()
    expect(page.locator("#chips")).not_to_contain_text("5′3″")


def test_it_works_by_keyboard_alone(page):
    def tab_to(control):
        expect(control).to_be_visible()
        for _ in range(40):
            page.keyboard.press("Tab")
            if control.evaluate("element => element === document.activeElement"):
                page.keyboard.press("Enter")
                return
        pytest.fail("Tab never reached the control")

    tab_to(page.locator('[data-room="demo/living-room-2"]'))
    expect(page.locator("#edit")).to_be_focused()
    page.keyboard.type("a leather sofa\n")
    expect(chips(page)).to_have_count(1)
    tab_to(button(page, "Shortlist").first)
    expect(page.locator("#shortlist-count")).to_have_text("1")
    page.keyboard.press("/")
    page.keyboard.type("make it blue\n")
    expect(page.locator("#chips")).to_contain_text("blue")
    page.keyboard.press("Control+z")
    expect(page.locator("#chips")).not_to_contain_text("blue")


def test_a_brief_or_an_uploaded_schedule_starts_a_conversation(page):
    page.get_by_label("Describe a room").fill("a Nordic bedroom with a desk")
    button(page, "Find rooms").click()
    expect(page.locator("#results .card").first).to_contain_text("Nordic")
    page.go_back()
    schedule = b"Room,Item,Width,Depth\nLounge,Sofa,210,90\nStudy,Desk,140,70\n"
    page.locator("#file").set_input_files({"name": "flat.csv", "mimeType": "text/csv", "buffer": schedule})
    button(page, "centimetres").click()
    expect(page.locator("#uploaded-rooms .card").last).to_contain_text("Study")
    expect(page.locator("#uploaded-rooms .card").last).not_to_contain_text("flat/")
    page.locator("#uploaded-rooms .card").last.click()
    expect(page.locator("#reference")).to_contain_text("desk, 1.40 m × 0.70 m")


@pytest.mark.parametrize("width", [375, 768, 1600])
def test_plans_keep_one_scale_and_nothing_overflows(page, width):
    page.set_viewport_size({"width": width, "height": 1000})
    pick(page)
    widths = page.locator("#studio .plan").evaluate_all("plans => plans.map(plan => plan.clientWidth)")
    assert len(widths) == 7 and max(widths) - min(widths) <= 1 and min(widths) > 280
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_note_survives_escape_and_history_goes_back_and_deletes(page):
    pick(page)
    say(page, "lose the wardrobe")
    say(page, "add a desk")
    expect(chips(page)).to_have_count(2)
    button(page, "Shortlist").first.click()
    button(page, "Shortlist 1").click()
    page.get_by_label("Note").press_sequentially("Quiet")
    page.keyboard.press("Escape")
    button(page, "History").click()
    page.locator("#exchanges li", has_text="Lose the wardrobe").get_by_role("button").click()
    expect(chips(page)).to_have_count(1)
    with page.expect_response("**/shortlist?*") as fetched:
        button(page, "Shortlist 1").click()
    assert fetched.value.json()[0]["note"] == "Quiet"
    expect(page.get_by_label("Note")).to_be_visible()
    page.keyboard.press("Escape")

    address = page.url
    page.once("dialog", lambda question: question.accept())
    button(page, "History").click()
    button(page, "Delete this conversation").click()
    expect(page.locator("#start")).to_be_visible()
    page.goto(address)
    expect(page.get_by_role("alert")).to_contain_text("No conversation")


def test_without_the_token_the_page_says_what_to_do(page):
    expect(page.locator("#gallery .card").first).to_be_visible()
    assert TOKEN not in page.url
    page.evaluate("localStorage.clear()")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("needs its token")
