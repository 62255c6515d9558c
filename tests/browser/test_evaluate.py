"""The Evaluate tab, as on a first start."""

from playwright.sync_api import expect

from .conftest import INDEXING_MS


def test_run_reload_download_and_open_in_explore(screen):
    page = screen.page
    page.get_by_role("tab", name="Evaluate").click()
    expect(page.locator("#ev-chosen-datasets")).to_have_text("Sample album")
    page.click("#ev-part-settings > summary")
    page.get_by_role("button", name="Quick").click()
    page.click("#ev-attribute")
    page.keyboard.type("blur")
    expect(page.locator("#ev-chosen-settings")).to_contain_text("blur")
    page.click("#ev-run")
    expect(page.locator("#ev-stop")).to_be_visible()

    page.reload()
    expect(page.locator("#ev-headline")).to_have_text("2 results", timeout=INDEXING_MS)
    expect(page.locator("#ev-device")).to_contain_text("Models run on")
    expect(page.locator("#ev-report figure img")).to_have_count(11)
    page.wait_for_function(
        "[...document.querySelectorAll('#ev-report img')].every((one) => one.naturalWidth)"
    )
    expect(page.locator("#ev-report .js-plotly-plot")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert "sample,clip-vit-b32,ridge" in download.value.path().read_text()

    page.get_by_role("button", name="Open in Explore").last.click()
    expect(page.locator("#axis-title")).to_have_text("sample ridge")
    screen.wait_for_work()
    strip = screen.strip()

    page.get_by_role("tab", name="Evaluate").click()
    expect(page.locator("#ev-run")).to_be_visible()
    page.keyboard.press("r")
    page.keyboard.press("Control+z")
    page.get_by_role("tab", name="Explore").click()
    expect(screen.at(0).locator("img")).to_be_visible()
    expect(page.locator("#refine-dialog")).to_be_hidden()
    assert screen.strip() == strip

    page.set_viewport_size({"width": 360, "height": 800})
    page.get_by_role("tab", name="Evaluate").click()
    page.wait_for_function(
        "document.querySelector('#ev').offsetParent && document.documentElement.scrollWidth <= 360"
    )
