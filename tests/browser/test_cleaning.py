import shutil

from playwright.sync_api import expect


def test_spare_copies_are_rejected_in_one_go_and_undone_in_one(screen, sample, tmp_path):
    page, folder = screen.page, tmp_path / "twice"
    folder.mkdir()
    for name in ("chelsea", "coffee", "rocket"):
        for copy in ("", " copy"):
            shutil.copy(sample / f"{name}-01.jpg", folder / f"{name}{copy}.jpg")
    page.set_viewport_size({"width": 390, "height": 844})
    screen.open(folder)
    page.click("#narrow")
    page.click("#find-junk")
    screen.do("narrow", lambda: screen.choose("[name=junk]", "Spare copies (3)"))
    expect(screen.tiles).to_have_count(3)
    page.click("text=Reject these 3")
    expect(page.locator(".tile[data-mark=rejected]")).to_have_count(3)
    page.click("#undo-junk")
    expect(page.locator(".tile[data-mark=rejected]")).to_have_count(0)
    expect(page.locator("#reject-junk")).to_have_text("Reject these 3")
    page.screenshot(path=tmp_path / "clean-up.png")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
