from playwright.sync_api import expect

from rankviz.encoders import load_encoder
from rankviz.jobs import Progress


def test_words_in_other_languages_sort_and_filter(screen, shoot):
    load_encoder().multilingual.download(Progress())
    page = screen.page
    screen.open(shoot)
    screen.type_words("кошка", "кофе")
    expect(screen.at(5)).to_have_attribute("title", "coffee.jpg")
    page.click("#narrow")
    screen.type("#narrow-panel [name=text]", "猫")
    expect(page.locator("#narrow-count")).to_have_text("3 of 6 photos")
