"""Generates junk to mix into real photos. A file's folder is its truth: kind/part/template."""

import io
import random as randomness
import shutil

import numpy as np
import skimage.data
from junk_pages import PAPERS, SCREENS, Filler, row
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from playwright.sync_api import sync_playwright

PARTS = "tuned", "held-out"
DISPLAYS = [(390, 844, 2), (360, 800, 2), (375, 667, 2), (412, 915, 1.75), (1366, 768, 1), (820, 1180, 1)]
EACH = 6


def as_a_messenger_would(image, file, side=1280):
    """Smaller, as a JPEG with a plain name and no tags."""
    image = image.convert("RGB")
    image.thumbnail((side, side))
    file.parent.mkdir(parents=True, exist_ok=True)
    image.save(file.with_suffix(".jpg"), quality=72)


def photographed(paper, ground, random):
    """Askew on a surface, in uneven warm light, a little soft and noisy."""
    size = (960, 720) if paper.width > paper.height else (720, 960)
    sheet = ImageOps.contain(paper.convert("RGBA"), [int(side * random.uniform(0.65, 1)) for side in size])
    layer = Image.new("RGBA", size)
    layer.paste(sheet, ((size[0] - sheet.width) // 2, (size[1] - sheet.height) // 2))
    corners = np.array([0, 0, 0, size[1], *size, size[0], 0]) + [random.uniform(-60, 60) for _ in range(8)]
    layer = layer.transform(size, Image.Transform.QUAD, corners.tolist(), Image.Resampling.BICUBIC)
    layer = layer.rotate(random.uniform(-12, 12) + random.choice([0, 0, 0, 0, 90]), Image.Resampling.BICUBIC)
    scene = Image.alpha_composite(ground.resize(size).convert("RGBA"), layer).convert("RGB")
    light = Image.fromarray(np.float32([[random.uniform(0.6, 1) for _ in range(3)] for _ in range(3)]))
    pixels = np.asarray(scene.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 1.1))), np.float32)
    pixels *= np.asarray(light.resize(size, Image.Resampling.BICUBIC))[..., None]
    pixels *= [1, random.uniform(0.92, 1), random.uniform(0.8, 1)]
    return noisy(pixels, 4)


def noisy(pixels, level):
    noise = np.random.default_rng(0).standard_normal(pixels.shape, np.float32)
    return Image.fromarray(np.clip(pixels + level * noise, 0, 255).astype(np.uint8))


def shaken(image, length):
    pixels = np.asarray(image, np.float32)
    return noisy(np.mean([np.roll(pixels, (step // 2, step), (0, 1)) for step in range(length)], axis=0), 2)


def write_rendered(folder, photos, random):
    filler = Filler(random, photos)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        ) as browser,
    ):
        pages = [
            browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=scale)
            for width, height, scale in DISPLAYS
        ]
        for part, screens, papers in zip(PARTS, SCREENS, PAPERS, strict=True):
            for template in screens:
                for number, page in enumerate(random.sample(pages, EACH)):
                    scheme = random.choice(["light", "dark"])
                    status = row(
                        "<b>9:41</b>", "▂▄▆ 5G ▮", style="justify-content:space-between;padding:12px 24px"
                    )
                    style = (
                        f"<style>:root{{color-scheme:{scheme}}}body{{margin:0;font:15px sans-serif}}</style>"
                    )
                    page.set_content(style + status + template(filler))
                    shot = Image.open(io.BytesIO(page.screenshot()))
                    file = folder / "screenshots" / part / template.__name__ / f"{number}.png"
                    file.parent.mkdir(parents=True, exist_ok=True)
                    as_a_messenger_would(shot, file) if number % 3 else shot.save(file, compress_level=1)
            for template in papers:
                for number in range(EACH):
                    style = "width:fit-content;padding:30px;background:white;font:14px sans-serif"
                    pages[4].set_content(f'<main style="{style}">{template(filler)}</main>')
                    paper = Image.open(io.BytesIO(pages[4].locator("main").screenshot()))
                    ground = Image.open(random.choice(photos))
                    ground = ground.crop((100, 380, 220, 500)) if number else ground
                    file = folder / "documents" / part / template.__name__ / str(number)
                    as_a_messenger_would(photographed(paper, ground, random), file)


def write_junk(folder, photos, good):
    """`good` are well-rated photos, to spoil and to copy."""
    random = randomness.Random(0)
    write_rendered(folder, photos, random)
    for name in ("page", "text"):  # real photographs
        as_a_messenger_would(
            Image.fromarray(getattr(skimage.data, name)()), folder / "documents/held-out/real" / name
        )
    for number, file in enumerate(random.sample(good, 90)):
        image, strength = Image.open(file).convert("RGB"), random.random()
        if number < 15:
            kind, image = "blurred", image.filter(ImageFilter.GaussianBlur(3 + 5 * strength))
        elif number < 30:
            kind, image = "blurred", shaken(image, int(12 + 18 * strength))
        elif number < 60:
            kind, image = (
                "dark",
                noisy(np.asarray(ImageEnhance.Brightness(image).enhance(0.03 + 0.12 * strength)), 2),
            )
        else:
            kind = "copies"
        as_a_messenger_would(
            image, folder / kind / "tuned/spoiled" / str(number), random.choice([500, 400, 320])
        )
