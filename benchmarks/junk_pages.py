"""Made-up screens and papers, as HTML. Each template takes a `Filler`."""

import base64

WORDS = (  # noqa: SIM905
    "the we you and for with on at tomorrow dinner school train order please thanks meeting garden price "
    "will have see about after before city report weather new family call ticket milk bread coffee paid "
    "account delivery number weekend doctor letter change open street market holiday morning"
).split()


class Filler:
    def __init__(self, random, photos):
        self.random, self._photos = random, photos

    def words(self, fewest, most=0):
        count = self.random.randint(fewest, most or fewest)
        return " ".join(self.random.choices(WORDS, k=count)).capitalize()

    def number(self, low, high):
        return self.random.randint(low, high)

    def price(self):
        return f"{self.random.uniform(0.5, 60):.2f}"

    def colour(self, light=50):
        return f"hsl({self.number(0, 360)} 65% {light}%)"

    def photo(self, style):
        data = base64.b64encode(self.random.choice(self._photos).read_bytes()).decode()
        return f'<img src="data:image/jpeg;base64,{data}" style="object-fit:cover;{style}">'

    def dot(self, size=40, radius=50):
        return box(
            "", f"flex:none;width:{size}px;height:{size}px;border-radius:{radius}%;background:{self.colour()}"
        )


def box(inside, style=""):
    return f'<div style="{style}">{inside}</div>'


def row(*cells, style="padding:10px 14px;border-bottom:1px solid #8884"):
    return box("".join(map(box, cells)), f"display:flex;gap:12px;align-items:center;{style}")


def many(count, make):
    return "".join(make() for _ in range(count))


def grid(columns, inside, gap=10):
    return box(
        inside, f"display:grid;grid-template-columns:repeat({columns},1fr);gap:{gap}px;padding:{gap}px"
    )


def table(rows, columns, cell, border="1px solid #888"):
    cells = many(rows * columns, lambda: box(cell(), f"border:{border};padding:5px;overflow:hidden"))
    return grid(columns, cells, 0)


def chat(f):
    mine = f.colour(45)

    def bubble():
        side = f.random.choice([f"margin-left:auto;background:{mine};color:white", "background:#8883"])
        inside = f.photo("width:180px;height:130px") if f.number(0, 9) == 0 else f.words(1, 16)
        style = f"width:fit-content;max-width:70%;margin:8px 12px;padding:8px 12px;border-radius:16px;{side}"
        return box(f"{inside} <small>{f.number(10, 23)}:{f.number(10, 59)}</small>", style)

    return row("‹", f.dot(), f"<b>{f.words(2)}</b>") + many(22, bubble)


def settings(f):
    return f"<h1>&nbsp;{f.words(1)}</h1>" + many(20, lambda: row(f.dot(28, 22), f.words(1, 3), "›"))


def article(f):
    menu = row(*(f.words(1) for _ in range(5)), style=f"padding:14px;color:white;background:{f.colour(35)}")
    text = f"<h1>{f.words(5, 9)}</h1>{f.photo('width:100%;height:200px')}"
    return menu + box(
        text + many(6, lambda: f"<p>{f.words(30, 60)}.</p>"), "max-width:700px;margin:auto;padding:14px"
    )


def street_map(f):
    def at():
        return f"position:absolute;left:{f.number(-20, 95)}%;top:{f.number(-10, 100)}%;"

    turn = f.number(0, 40)
    areas = many(9, lambda: box("", f"{at()}width:{f.number(40, 260)}px;height:{f.number(40, 200)}px;"
        f"border-radius:20%;background:{f.random.choice(['#7c78', '#7bf9'])}"))  # fmt: skip
    roads = many(90, lambda: box("", f"{at()}width:{f.number(200, 900)}px;height:{f.number(3, 9)}px;"
        f"rotate:{turn + f.random.choice([0, 90, 90, 3, 55])}deg;"
        f"background:{f.random.choice(['#fffa'] * 6 + ['#fc5'])}"))  # fmt: skip
    names = many(25, lambda: box(f"{f.dot(10)}{f.words(1)} St", at() + "font-size:11px"))
    search = box(
        "Search here",
        "position:absolute;inset:14px 14px auto;padding:12px;border-radius:24px;background:Canvas",
    )
    return box(
        areas + roads + names + search, "position:relative;height:100vh;overflow:hidden;background:#9984"
    )


def spreadsheet(f):
    cells = table(40, 7, lambda: f.random.choice([f.price(), f.words(1), "&nbsp;"]), "1px solid #8884")
    return row("File", "Edit", "View", "Insert", "Data") + cells


def feed(f):
    def post():
        picture = f.photo(f"width:100%;height:{f.number(220, 380)}px")
        return (
            row(f.dot(32), f"<b>{f.words(2)}</b>")
            + picture
            + row("♡ ➤", f"{f.number(2, 900)} likes")
            + row(f.words(12))
        )

    return box(many(3, post), "max-width:480px;margin:auto")


def inbox(f):
    return row("☰", "<h2>Inbox</h2>") + many(
        16, lambda: row(f.dot(), f"<b>{f.words(2)}</b><br>{f.words(5, 12)}")
    )


def editor(f):
    def line():
        tokens = many(
            f.number(1, 5), lambda: f'<span style="color:{f.colour()}">{f.words(1).lower()}</span>(), '
        )
        return box(tokens, f"font:13px monospace;padding:2px {20 * f.number(1, 4)}px")

    return row("main.py ×", "notes.txt") + many(50, line)


def forecast(f):
    today = box(
        f"{f.words(1)}<div style='font-size:90px'>{f.number(0, 35)}°</div>Cloudy",
        "text-align:center;padding:40px",
    )
    days = many(
        10, lambda: row(f.words(1), f.random.choice("☀☁☂"), f"{f.number(0, 15)}°", f"{f.number(15, 35)}°")
    )
    return box(today + days, "color:white;height:100vh;background:linear-gradient(#258,#7ad)")


def calendar(f):
    def day():
        number, event = f.number(1, 30), box(f.words(1), f"font-size:11px;background:{f.colour(65)}")
        return f"{number}{event * f.number(0, 2)}<br><br><br>"

    return row("<h2>March</h2>", "Today") + table(8, 7, day, "1px solid #8884")


def shop(f):
    def item():
        button = box(
            "Add to basket", "background:#fc3;color:black;border-radius:14px;padding:6px;text-align:center"
        )
        return box(f"{f.photo('width:100%;height:140px')}{f.words(3)}<br>★★★★☆ <b>${f.price()}</b>{button}")

    return row("☰", "Search", "Basket") + grid("auto-fill", many(12, item)).replace(
        "1fr", "minmax(160px,1fr)"
    )


def home_screen(f):
    icons = many(
        24, lambda: box(f"<center>{f.dot(58, 24)}<small>{f.words(1)}</small></center>", "color:white")
    )
    return f.photo("position:fixed;inset:0;width:100%;height:100%;z-index:-1") + grid(4, icons, 22)


def receipt(f):
    def line(left):
        return row(left.upper(), f.price(), style="justify-content:space-between")

    lines = many(f.number(4, 18), lambda: line(f.words(1, 2)))
    bars = box(
        "",
        "height:36px;margin:14px;"
        "background:repeating-linear-gradient(90deg,#000 0 2px,#fff 0 5px,#000 0 6px,#fff 0 7px)",
    )
    head = (
        f"<center><h2>{f.words(2).upper()}</h2>{f.words(4)}<br>12/03/2023 14:{f.number(10, 59)}</center><hr>"
    )
    return box(
        f"{head}{lines}<hr><b>{line('Total')}</b>{line('Card')}{bars}", "width:270px;font-family:monospace"
    )


def letter(f):
    body = many(4, lambda: f"<p>{f.words(30, 70)}.</p>")
    return box(
        f"<h2>{f.words(2)}</h2>{many(3, lambda: f.words(2) + '<br>')}"
        f"<p>Dear {f.words(1)},</p>{body}Yours sincerely",
        "width:560px;height:780px",
    )


def form(f):
    fields = table(
        13, 2, lambda: f"<small>{f.words(1, 3)}:</small><br>{f.random.choice(['☐ Yes ☐ No', '&nbsp;'])}"
    )
    return box(f"<h2>{f.words(3)}</h2><p>{f.words(25)}</p>{fields}", "width:560px")


def invoice(f):
    items = table(f.number(3, 9), 4, lambda: f.random.choice([f.price(), f.words(1)]))
    head = box(f"<h1>Invoice {f.number(100, 9999)}</h1>", f"color:{f.colour(35)}")
    return box(
        f"{head}{many(4, lambda: f.words(3) + '<br>')}<br>{items}<h3>Total {f.price()}</h3>",
        "width:560px;height:760px",
    )


def book(f):
    return box(
        many(12, lambda: f"<p>{f.words(30, 70)}.</p>"),
        "width:820px;columns:2;gap:60px;font-family:serif;text-align:justify",
    )


def notes(f):
    lines = many(
        14,
        lambda: box(f.words(2, 6), f"border-bottom:1px solid #9bd;height:36px;rotate:{f.number(-1, 1)}deg"),
    )
    return box(lines, "width:460px;color:#228;font:italic 24px serif")


def ticket(f):
    code = grid(
        17,
        many(289, lambda: box("", f"width:6px;height:6px;background:{f.random.choice(['#000', '#fff'])}")),
        0,
    )
    fields = table(3, 3, lambda: f"<small>{f.words(1)}</small><br><b>{f.number(10, 9999)}</b>", "0")
    return box(
        box(f"<h2>{f.words(2)} ticket</h2>", f"background:{f.colour(70)}") + row(fields, code), "width:480px"
    )


# The detector's cut was chosen on the first list of each pair. docs/methods.md says what came later.
SCREENS = (
    [chat, settings, article, street_map, spreadsheet, feed],
    [inbox, editor, forecast, calendar, shop, home_screen],
)
PAPERS = [receipt, letter, form], [invoice, book, notes, ticket]
