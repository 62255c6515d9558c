"""The app under a path of someone's own server."""

from types import SimpleNamespace

from playwright.sync_api import expect

import rankviz
from tests.support.encoders import WordyColours
from tests.support.serving import serving

from .conftest import INDEXING_MS, Screen


def test_both_tabs_work_and_ask_nothing_outside_the_path(browser, greys, clip_home):
    rankviz.Workspace.default().store.prepared = clip_home / "cache"
    app = rankviz.create_app(greys, encoder=WordyColours())
    with serving({"/my/photos": app}) as site, browser.new_context() as context:
        page, asked, faults = context.new_page(), set(), []
        page.on("request", lambda request: asked.add(request.url))
        page.on("response", lambda reply: reply.status >= 400 and faults.append(reply.url))
        page.on("pageerror", lambda error: faults.append(error.stack))
        screen = Screen(page, SimpleNamespace(address=f"{site}/my/photos"))
        screen.visit()
        screen.type_words("blue", "red")
        page.wait_for_function("document.querySelector('.tile img')?.naturalWidth")
        page.click("#export")
        screen.choose("#export-form [name=format]", "CSV table")
        with page.expect_download() as download:
            page.click("#export-go")
        assert len(download.value.path().read_text().splitlines()) == 41
        page.keyboard.press("Escape")

        page.get_by_role("tab", name="Evaluate").click()
        page.click("#ev-run")
        expect(page.locator("#ev-report .js-plotly-plot").first).to_be_visible(timeout=INDEXING_MS)
        page.wait_for_function("document.querySelector('#ev-report figure img')?.naturalWidth")
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        assert "sample,colours,ridge" in download.value.path().read_text()

        gradios_own = {f"{site}/manifest.json"}
        inside = (f"{site}/my/photos", "data:", "blob:")
        assert {url for url in asked if not url.startswith(inside)} <= gradios_own
        assert set(faults) <= gradios_own
