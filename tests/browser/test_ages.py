import re
import shutil

from playwright.sync_api import expect


def test_the_age_preset_tells_ages_on_the_strip_on_tiles_and_in_the_large_view(screen, data, tmp_path):
    page = screen.page
    (folder := tmp_path / "faces").mkdir()
    for age in (1, 2, 5, 8, 12, 16, 24, 35, 50, 65, 80):
        shutil.copy(min((data / "utkface" / "UTKFace").glob(f"{age}_1_0_*")), folder)
    screen.open(folder)
    screen.do("use_preset", page.locator("#presets").get_by_text(re.compile("^Age")).click)
    screen.wait_for_work()
    expect(page.locator("#strip .estimate")).to_have_text([re.compile(r"^(≈\d+|under 1)$")] * 11)
    caption = page.locator("#strip .estimate").nth(3).inner_text().replace("≈", "about ")
    screen.at(3).hover()
    expect(screen.at(3).locator(".place")).to_have_text(caption)
    screen.at(3).click()
    expect(page.locator("#viewer-place")).to_contain_text(re.compile(rf"^{caption} \(\d+ to \d+\) · 30th"))
