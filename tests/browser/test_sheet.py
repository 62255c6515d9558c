import subprocess

from playwright.sync_api import expect


def test_a_sheet_is_edited_in_its_dialog_and_saved_with_the_last_word_typed(screen, cats):
    page = screen.page
    screen.open(cats[0])
    screen.type_words("blurry", "sharp")
    top = page.locator("#grid").bounding_box()["y"]
    screen.do("pin", lambda: page.click("#pin"))
    assert page.locator("#grid").bounding_box()["y"] == top
    page.click("#show-sheet")
    screen.do("lay_out_sheet", lambda: screen.choose("#sheet-tiles", "5 tiles"))
    screen.do("swap_tile", page.get_by_label("Swap tile 1 for the next higher photo").click)
    expect(page.locator(".pinned figcaption")).to_have_text(["5th", "25th", "50th", "75th", "100th"])
    screen.do("lay_out_sheet", lambda: page.click("#sheet-footer"))
    screen.type(".pinned [name=low_name]", "soft")
    screen.type(".pinned [name=title]", "<b>Focus</b>")
    with page.expect_download() as download:
        page.click("#sheet-pdf")
    words = subprocess.check_output(["pdftotext", download.value.path(), "-"], text=True).split()
    assert set(words) == {"soft", "<b>Focus</b>", "sharp", "5th", "25th", "50th", "75th", "100th"}

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator("#sheet").evaluate("(box) => box.scrollWidth <= box.clientWidth")
    screen.do("unpin", page.get_by_label("Take off row 1").click)
    expect(page.locator("#sheet")).to_be_hidden()
    expect(page.locator("#show-sheet")).to_be_hidden()
