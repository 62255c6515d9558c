import pytest

from tests.support.page import Page


@pytest.fixture
def page(greys, colours):
    page = Page(colours)
    page.do("open", folder=str(greys))
    page.settled()
    yield page
    page.session.close()
