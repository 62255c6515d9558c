import re
import shutil
import zipfile

from PIL import Image
from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=alert(1)>.jpg"


def test_sort_save_restart_and_find_the_axis_again(screen, cats, sample):
    page, (folder, by_sharpness) = screen.page, cats
    screen.open(folder)
    expect(screen.at(0)).to_have_attribute("title", "chelsea-01.jpg")
    expect(page.locator("#hint")).to_be_visible()

    screen.tile(by_sharpness[0]).hover()
    screen.do("add_example", screen.tile(by_sharpness[0]).locator(".low").click)
    expect(page.locator("#order-note")).to_have_text("Now pick a photo for the high end.")
    expect(screen.at(19)).to_have_attribute("title", "chelsea-20.jpg")
    screen.do("add_example", lambda: screen.tile(by_sharpness[-1]).drag_to(page.locator(".end.high")))
    from_photos = screen.strip()
    assert from_photos[0] in by_sharpness[:5] and from_photos[-1] in by_sharpness[-5:]
    expect(screen.at(0)).to_have_attribute("title", from_photos[0])

    screen.do("swap", lambda: page.click("#swap"))
    assert screen.strip()[0] == from_photos[-1]
    expect(screen.at(0)).to_have_attribute("title", from_photos[-1])
    screen.do("undo", lambda: page.keyboard.press("Control+z"))
    assert screen.strip() == from_photos

    screen.do("example", lambda: screen.drop(".end.high", sample / "coffee-01.jpg"))
    expect(page.locator(".end.high .example img")).to_have_count(2)
    screen.type_words("dark", "bright")
    final = screen.strip()
    assert final != from_photos

    page.click("#save")
    screen.type("#save-name", "My light")
    screen.do("save", lambda: page.keyboard.press("Enter"))

    page.goto("about:blank")
    screen.app.stop()
    screen.app.start()
    screen.visit()
    screen.wait_for_work()
    assert screen.strip() == final
    expect(page.locator("#high-text")).to_have_value("bright")
    screen.do("clear", lambda: page.click("#clear"))
    expect(page.locator("#strip img")).to_have_count(0)
    page.click("#show-saved")
    page.get_by_role("button", name="My light", exact=True).click()
    assert screen.strip() == final
    expect(page.locator(".end.high .example img").last).not_to_have_js_property("naturalWidth", 0)


def test_names_stay_text_and_bad_input_is_explained(screen, sample, tmp_path):
    page = screen.page
    for source, name in (
        ("chelsea-01.jpg", HOSTILE),
        ("chelsea-02.jpg", "b.jpg"),
        ("chelsea-03.jpg", "c.jpg"),
    ):
        shutil.copy(sample / source, tmp_path / name)
    (tmp_path / f"broken {HOSTILE}").write_text("not a photo")
    screen.open(tmp_path)

    screen.tile(HOSTILE).click()
    expect(page.locator("#viewer-name")).to_have_text(HOSTILE)
    screen.do("add_example", lambda: page.keyboard.press("l"))
    screen.do("add_example", lambda: page.keyboard.press("h"))
    page.keyboard.press("Escape")
    expect(page.locator("#hint.problem")).to_contain_text("both ends")

    screen.do("clear", lambda: page.click("#clear"))
    screen.type_words("<b>dull</b>", HOSTILE)
    expect(page.locator("#high-name")).to_have_text(HOSTILE)
    page.click("[data-panel=charts]")
    expect(page.locator("#distribution .xtitle")).to_contain_text("<b>dull</b>")
    page.click("#show-skipped")
    expect(page.locator("#skipped")).to_contain_text(f"broken {HOSTILE}")
    assert page.locator("img[src=x]").count() == 0
    page.keyboard.press("Escape")

    screen.show_opener()
    screen.type("#folder", str(tmp_path / "nowhere"))
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("There is no folder")


def test_large_view_sheet_and_charts(screen, cats):
    page, (folder, _) = screen.page, cats
    screen.open(folder)
    screen.type_words("blurry", "sharp")
    middle = screen.strip()[5]
    page.locator("#strip .stop").nth(5).click()
    expect(page.locator(".tile:focus")).to_have_attribute("title", middle)

    page.keyboard.press("Home")
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#viewer-place")).to_contain_text("percentile of this album · 2 of 20")
    page.keyboard.press("m")
    expect(page.locator("#similar img").first).to_be_visible()
    page.keyboard.press("Escape")
    expect(screen.at(1)).to_be_focused()

    screen.do("pin", lambda: page.click("#pin"))
    screen.do("use_preset", page.locator("#presets").get_by_text("quality").click)
    expect(page.locator("#provenance")).to_contain_text(re.compile("SRCC|not measured", re.I))
    screen.do("pin", lambda: page.click("#pin"))
    page.reload()
    page.click("#show-sheet")
    expect(page.locator(".pinned img")).to_have_count(22)
    for kind, magic in (("PNG", b"\x89PNG"), ("PDF", b"%PDF")):
        with page.expect_download() as download:
            page.locator("#sheet").get_by_text(kind).click()
        assert download.value.path().read_bytes().startswith(magic)
    page.keyboard.press("Escape")

    page.click("[data-panel=charts]")
    expect(page.locator("#correlation")).to_contain_text("Rank correlation")
    expect(page.locator("#comparison .point")).to_have_count(20)


def test_refine_name_and_place(screen, cats):
    page, (folder, by_sharpness) = screen.page, cats
    screen.open(folder)
    for name, key in ((by_sharpness[0], "l"), (by_sharpness[-1], "h")):
        screen.walk_to(screen.tile(name))
        screen.do("add_example", lambda key=key: page.keyboard.press(key))
    screen.do("set_words", page.locator("#suggestions button").first.click)
    expect(page.locator("#low-text")).not_to_have_value("")

    def pair():
        return [page.get_attribute(f"#refine-{side} img", "alt") for side in ("left", "right")]

    screen.do("next_pair", lambda: page.click("#refine"))
    for _ in range(3):
        left, right = asked = pair()
        key = "ArrowLeft" if by_sharpness.index(left) > by_sharpness.index(right) else "ArrowRight"
        screen.do("answer", lambda key=key: page.keyboard.press(key))
    screen.do("take_back_answer", lambda: page.keyboard.press("z"))
    assert sorted(pair()) == sorted(asked)
    screen.do("answer", lambda: page.keyboard.press("ArrowUp"))
    assert sorted(pair()) != sorted(asked)
    screen.do("answer", lambda: page.keyboard.press("ArrowDown"))
    expect(page.locator("#refine-status")).to_contain_text("3 answers")
    page.keyboard.press("Escape")

    moved = screen.at(3).get_attribute("title")
    screen.do("place", lambda: screen.at(3).drag_to(page.locator("#strip .stop").nth(9)))
    expect(page.locator("#evidence")).to_contain_text("1 placed photo")
    expect(screen.tile(moved)).to_have_attribute("data-position", re.compile(r"^([4-9]|1\d)$"))


def test_dropped_photos_become_an_album_and_faces_are_set_apart(screen, sample, tmp_path):
    page = screen.page
    sharpness = dict(row.split(",") for row in (sample / "sharpness.csv").read_text().split())
    portraits = sorted(sample.glob("astronaut-*"), key=lambda file: sharpness[file.name])[-3:]
    group = Image.new("RGB", (960, 360))
    for side in (0, 1):
        group.paste(Image.open(portraits[side]), (480 * side, 0))
    group.save(tmp_path / "group.jpg")

    screen.show_opener()
    files = [*portraits, tmp_path / "group.jpg", sample / "rocket-01.jpg"]
    screen.do("open_drop", lambda: screen.drop("#opener", *files))
    screen.do("use_preset", page.locator("#presets button").filter(has_text=re.compile("^age", re.I)).click)
    screen.wait_for_work()
    expect(page.locator("[data-view=faces]")).to_have_attribute("aria-pressed", "true")
    expect(screen.tiles).to_have_count(4)
    screen.do("set_face_rule", lambda: screen.choose("#face-choice", "Oldest face"))

    screen.tile("group.jpg").click()
    expect(page.locator(".face")).to_have_count(2)
    other = page.locator(".face[aria-pressed=false]").get_attribute("title")
    page.get_by_title(other).click()
    expect(page.locator(".face[aria-pressed=true]")).to_have_attribute("title", other)
    page.keyboard.press("Escape")

    page.get_by_text("No face (1)").click()
    expect(screen.at(0)).to_have_attribute("title", "rocket-01.jpg")
    screen.at(0).click(modifiers=["Control"])
    page.click("#selection-export")
    expect(page.locator("#export-go")).to_have_text("Export 1 photo")
    with page.expect_download() as download:
        page.click("#export-go")
    assert zipfile.ZipFile(download.value.path()).namelist() == ["001 rocket-01.jpg"]
    page.click("#export-back")
    screen.choose("#export-form [name=part]", "The whole order")
    expect(page.locator("#export-faceless")).to_contain_text("Leaves out 1 photo with no face")
    screen.choose("#export-form [name=part]", "Photos with no face")
    expect(page.locator("#export-go")).to_have_text("Export 1 photo")


def test_a_phone_needs_no_sideways_scrolling(screen, cats):
    screen.page.set_viewport_size({"width": 390, "height": 800})
    screen.open(cats[0])
    screen.type_words("blurry", "sharp")
    assert screen.page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_grid_reaches_every_part_of_a_million_rows(screen, cats):
    """The server's answers are stretched to eight million photos; the page is the real one."""
    page, count = screen.page, 8_000_000
    screen.open(cats[0])

    def state(route):
        album = {"name": "huge", "photos": count, "skipped": 0}
        route.fulfill(json=route.fetch().json() | {"album": album, "count": count, "job": None})

    def photos(route):
        start = int(re.search(r"start=(\d+)", route.request.url)[1])
        photo = {"id": "0" * 32, "face": None, "percentile": 0}
        route.fulfill(json=[photo | {"name": str(at), "position": at} for at in range(start, start + 120)])

    page.route("**/rv/api/poll*", state)
    page.route("**/rv/api/photos?*", photos)
    page.route("**/rv/api/thumbnail/*", lambda route: route.fulfill(body=""))
    screen.visit()
    screen.walk_to(screen.at(0))
    page.keyboard.press("End")
    expect(screen.tile(str(count - 1))).to_be_in_viewport(ratio=0.8)
    page.click("#track")
    expect(page.locator("#track")).to_have_attribute("aria-valuenow", "50")
    expect(page.locator("#track")).to_be_in_viewport()
    assert abs(int(screen.tiles.first.get_attribute("data-position")) / count - 0.5) < 0.01
    assert page.locator(".tile").count() < 150


def test_the_guard_covers_gradios_routes_too(screen, cats):
    def status(path, **headers):
        return screen.page.request.get(screen.app.address + path, headers=headers).status

    for path in ("", "config", "gradio_api/info", "rv/explore/static/main.js", "rv/api/state"):
        assert status(path) == 200
        for foreign in (
            {"Host": "a.example"},
            {"Origin": "http://a.example"},
            {"Sec-Fetch-Site": "cross-site"},
        ):
            assert status(path, **foreign) == 403
    assert status("", **{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}) == 200
    assert status(f"gradio_api/file={cats[0] / cats[1][0]}") == 403
