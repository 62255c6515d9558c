"""Screenshots, documents and receipts, by what a file says and by what it shows."""

import re
import unicodedata

import numpy as np

from rankviz.ranking.facts import Facts
from rankviz.ranking.junk.looks import Fits

_SCREENSHOT = (
    r"screen[ _-]?(?:shot|cap(?:ture)?|grab)s?|bildschirmfotos?|captures? d.[ée]cran"
    r"|capturas? de (?:pantalla|tela|ecrã)|schermat[ae]|istantanea schermo|scherm(?:\xad)?afbeelding(?:en)?"
    r"|schermopname|zrzuty? ekranu|sn[ií]mek obrazovky|skärm(?:avbild|bild)|skjermbilde|skærmbillede"
    r"|näyttökuva|kuvakaappaus|képernyő(?:fotó|kép)|captură de ecran|ekran (?:görüntüsü|resmi|alıntısı)"
    r"|снимок экрана|скриншоты?|знімок екрана|στιγμιότυπο οθόνης|tangkapan layar|ảnh chụp màn hình"
    r"|スクリーンショット|屏幕截图|屏幕快照|截屏|截图|截圖|螢幕擷取畫面"
    r"|스크린샷|화면 캡처|ภาพหน้าจอ|لقطة (?:ال)?شاشة|צילום מסך"
)
_DOCUMENT = (
    r"documents?|receipts?|paperwork|dokumente?|quittung(?:en)?|kassenbons?|document[oi]s?|recibos?|reçus?"
    r"|scontrin[oi]|документы?|чеки?|書類|レシート|文档|收据|문서|영수증"
)
_NAMES_A_SCREENSHOT = re.compile(_SCREENSHOT)
_ASKS_FOR = {
    kind: re.compile(rf"(?:(?:an?|the|my|any|ein|eine|une?|una) )?(?:{words})")
    for kind, words in {"screenshots": _SCREENSHOT, "documents": _DOCUMENT}.items()
}
_AND = re.compile(r" ?(?:,|&|/| and | or ) ?")

# Phones, tablets and monitors, short side first. Sizes that cameras also make are left out.
_SCREENS = [
    (640, 1136), (750, 1334), (828, 1792), (1125, 2436), (1170, 2532), (1179, 2556), (1206, 2622),
    (1242, 2208), (1242, 2688), (1260, 2736), (1284, 2778), (1290, 2796), (1320, 2868), (720, 1520),
    (720, 1600), (1080, 2160), (1080, 2220), (1080, 2280), (1080, 2340), (1080, 2400), (1080, 2412),
    (1080, 2424), (1220, 2712), (1280, 2856), (1344, 2992), (1440, 2960), (1440, 3040), (1440, 3088),
    (1440, 3120), (1440, 3200), (1488, 2266), (1620, 2160), (1640, 2360), (1668, 2224), (1668, 2388),
    (2048, 2732), (768, 1366), (800, 1280), (900, 1440), (1050, 1680), (1200, 1920), (1600, 2560),
    (1664, 2560), (1800, 2880), (1964, 3024), (2234, 3456),
]  # fmt: skip
_PHONE_SHAPES = (2.05, 2.25)  # a messenger shrinks a screenshot, and keeps its shape

# In log odds
_CUT = 0.3
_FOR_PNG, _FOR_SCREEN_SIZE, _FOR_PHONE_SHAPE, _FOR_CAMERA_TAGS = 1.5, 3.0, 2.5, -20.0
_SAYS_SO = 20.0
_PAPER_FIRST = 1.5  # a flat, clean page looks much like a screenshot of one


def _plain(text: str) -> str:
    """macOS spells accents in file names as two characters."""
    return unicodedata.normalize("NFC", text).lower()


def kinds_named(words: str) -> list[str]:
    """Empty unless the words ask for nothing else: "a screenshot of a map" is a subject like any other."""
    kinds = [
        next((kind for kind, asks in _ASKS_FOR.items() if asks.fullmatch(part)), "")
        for part in _AND.split(_plain(words))
    ]
    return kinds if all(kinds) else []


def paperwork_odds(paths: list[str], facts: Facts, fits: Fits) -> dict[str, np.ndarray]:
    """Above 0 for a screenshot or a document, and no photo is both."""
    names = [_plain(path.rpartition("/")[2]) for path in paths]
    short, long = facts.sizes.T
    shapes = long / np.maximum(short, 1)
    screen = (
        fits["screen"]
        + _FOR_PNG * np.array([name.endswith(".png") for name in names], bool)
        + _FOR_SCREEN_SIZE * np.isin(short << 32 | long, [one << 32 | other for one, other in _SCREENS])
        + _FOR_PHONE_SHAPE * ((_PHONE_SHAPES[0] <= shapes) & (shapes <= _PHONE_SHAPES[1]))
        + _FOR_CAMERA_TAGS * facts.from_camera
    )
    named = np.array([bool(_NAMES_A_SCREENSHOT.search(name)) for name in names], bool)
    says_so = facts.from_screen | (named & ~facts.from_camera)
    screen = np.where(says_so, _SAYS_SO + np.maximum.reduce([screen, fits["paper"], fits["photo"]]), screen)
    with np.errstate(invalid="ignore"):  # photos that are not indexed
        either = np.logaddexp(screen, fits["paper"]) - fits["photo"] - _CUT
    lead = screen - fits["paper"] - _PAPER_FIRST
    return {
        "screenshots": np.where(lead > 0, either, np.minimum(either, lead - _CUT)),
        "documents": np.where(lead > 0, np.minimum(either, -lead - _CUT), either),
    }
