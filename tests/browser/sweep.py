"""Finds the controls of a screen, uses each as a person would, and follows those that reveal more."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Download
from playwright.sync_api import TimeoutError as TimedOut

from .conftest import INDEXING_MS, MOST_TAB_STOPS

# Each letter is a shortcut somewhere in the app, and must still be only a letter in a box.
TEXT, NUMBER = "r lhpxuzs", "12"
PATIENCE_MS, GLANCE_MS = 5000, 50


@dataclass
class Control:
    address: str
    target: str  # what takes the focus and the click: an option's select box, or else the control itself
    kind: str
    label: str
    chosen: bool
    open: bool
    in_form: bool
    focusable: bool
    roving: bool
    has_key: bool
    route: tuple = ()  # the addresses of the controls that revealed it


def selector_of(address):
    return address.partition(" >> ")[0]


class Sweep:
    def __init__(self, screen, scratch):
        """Forms are sent with `scratch` in their boxes, so that none reads or writes anywhere else."""
        self.screen, self.page, self.scratch = screen, screen.page, str(scratch)
        self.faults, self.outputs = [], []
        self.existing, self.used, self.tab_stops = set(), set(), set()
        self.lost = {}
        self.page.add_init_script(path=Path(__file__).with_name("sweep.js"))
        for event in ("download", "filechooser", "dialog"):
            self.page.on(event, lambda output: self.outputs.append(output))
        screen.visit()

    def scene(self, name, enter, holds, *, within="body", brake=None, again=False):
        """Uses what `enter` shows and what that reveals, but for what an earlier scene has used.

        `enter` is called again whenever the selector `holds` stops matching. Jobs run to their end,
        unless `brake` names the button that stops them. `again` repeats the controls that show at first.
        """
        self.name, self.enter, self.holds, self.within, self.brake = name, enter, holds, within, brake
        self.start_over()
        self.queue = []
        self.known = self.used - set(self.look() if again else ())
        self.discover(())
        while self.queue:
            wanted = self.queue.pop(0)
            control = self.go_to(wanted)
            if control and not control.chosen:
                self.examine(control, wanted.route)
                continue
            self.known.discard(wanted.address)
            if not control:
                self.lost[wanted.address] = self.fault(wanted, "could not be brought back")

    def findings(self):
        """One choice may take away its fellows, so a lost control counts only if none like it was used."""
        kinds = set(map(selector_of, self.used))
        lost = [fault for address, fault in self.lost.items() if selector_of(address) not in kinds]
        unreached = [f"{address} was never reached" for address in sorted(self.existing - self.used)]
        downloads = [output for output in self.outputs if isinstance(output, Download)]
        failed = [f"{download.url} does not download" for download in downloads if download.failure()]
        return [*self.faults, *lost, *unreached, *failed]

    def fault(self, control, what):
        return f"{self.name}: “{control.label}” ({control.address}) {what}"

    # Finding the way

    def look(self):
        seen = self.page.evaluate("(within) => sweep.look(within)", self.within)
        self.existing.update(seen["existing"])
        self.used.update(seen["dialogs"])
        return {control["address"]: Control(**control) for control in seen["controls"]}

    def discover(self, route):
        """Queues what is new ahead of the rest. What is open goes last, since it hides what it holds."""
        if not self.page.locator(self.holds).count():
            return []
        new = [one for one in self.look().values() if one.address not in self.known and not one.chosen]
        for control in new:
            control.route = route
            self.known.add(control.address)
        # A form's tick boxes go first, before a choice in the same form hides them.
        self.queue[:0] = sorted(new, key=lambda one: (one.open, not (one.in_form and one.kind == "switch")))
        return new

    def start_over(self):
        while self.page.locator(":modal").count():
            self.page.keyboard.press("Escape")
            self.rest()
        self.enter()
        self.rest()
        self.page.wait_for_selector(self.holds, state="attached")

    def go_to(self, wanted):
        if not self.page.locator(self.holds).count():
            self.start_over()
        if control := self.follow(wanted):
            return control
        self.start_over()
        return self.follow(wanted)

    def follow(self, wanted):
        """Takes up the control's route at the last step that is in sight."""
        route = list(wanted.route)
        while wanted.address not in (here := self.look()):
            steps = [at for at, address in enumerate(route) if address in here and not here[address].open]
            if not steps:
                return None
            self.operate(here[route[steps[-1]]])
            del route[: steps[-1] + 1]
        return here[wanted.address]

    def rest(self):
        for _ in range(INDEXING_MS // GLANCE_MS):
            if not self.page.evaluate("sweep.rest()"):
                return
            if self.brake:
                with suppress(TimedOut):  # the job ended by itself
                    self.page.locator(self.brake).click(timeout=1000)
            self.page.wait_for_timeout(GLANCE_MS)
        raise AssertionError(f"{self.name}: a job never ends")

    # Using a control

    def examine(self, control, route):
        self.used.add(control.address)
        if not (control.has_key or (control.focusable and self.tab_reaches(control))):
            self.faults.append(self.fault(control, "is no tab stop, and names no key in aria-keyshortcuts"))
        box = self.page.locator(control.target)
        held = box.input_value() if control.kind == "box" else None
        try:
            if problem := self.operate(control):
                self.faults.append(self.fault(control, problem))
        except TimedOut as error:
            self.faults.append(self.fault(control, f"cannot be clicked: {error.message[:700]}"))
            return
        if self.discover((*route, control.address)):
            return
        if control.kind not in ("box", "switch") or control.address not in self.look():
            return
        # Left as found: a later Run must not fetch an encoder that the sweep happened to tick.
        if control.kind == "box":
            self.replace_text(box, held)
            self.page.keyboard.press("Tab")
        else:
            box.click()
        self.rest()

    def tab_reaches(self, control):
        """In a group that arrow keys move through, one tab stop serves all."""
        for key in ["Tab", "Shift+Tab"] + ["Tab"] * MOST_TAB_STOPS:
            self.tab_stops.update(self.page.evaluate("sweep.tabStops()"))
            if control.target in self.tab_stops:
                return True
            if control.roving and selector_of(control.target) in map(selector_of, self.tab_stops):
                return True
            self.page.keyboard.press(key)
        return False

    def operate(self, control):
        """Returns what is wrong with the control, if anything is."""
        self.page.evaluate("sweep.dropMessages()")
        target = self.page.locator(control.target)
        use = {"box": self.type_in, "option": self.choose, "slider": self.slide, "submit": self.submit}
        problem = use.get(control.kind, self.click)(target, control)
        self.rest()
        return problem

    def observe(self):
        return self.page.evaluate("sweep.appearance()"), len(self.outputs)

    def unless_changed(self, gesture):
        self.rest()
        self.page.evaluate("sweep.dropMessages()")
        self.page.evaluate("sweep.glance()")
        before = self.observe()
        gesture()
        for _ in range(PATIENCE_MS // GLANCE_MS):
            if self.observe() != before:
                return None
            self.rest()
            self.page.wait_for_timeout(GLANCE_MS)
        return "changes nothing, and does not say why"

    def click(self, target, control):
        if control.in_form and control.kind == "switch":  # it acts when its form is sent
            target.click()
            return "cannot be ticked" if target.is_checked() == control.open else None
        # Some controls take the pointer only once it is over what holds them.
        target.scroll_into_view_if_needed()
        place = target.bounding_box()
        self.page.mouse.move(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)
        target.hover(timeout=PATIENCE_MS)
        self.page.mouse.down()  # which moves the focus, before the first look
        return self.unless_changed(self.page.mouse.up)

    def submit(self, target, control):
        for box in target.locator("xpath=ancestor::form").locator("input:not([type]):visible").all():
            self.replace_text(box, self.scratch)
        return self.click(target, control)

    def choose(self, target, control):
        target.hover(timeout=PATIENCE_MS)
        if not control.in_form:
            return self.unless_changed(lambda: self.screen.choose(control.target, control.label))
        self.screen.choose(control.target, control.label)
        return None if self.look()[control.address].chosen else "cannot be chosen"

    def slide(self, target, control):
        target.click(timeout=PATIENCE_MS)
        self.page.keyboard.press("End")
        return self.unless_changed(lambda: self.page.keyboard.press("Home"))

    def replace_text(self, box, text):
        box.click(timeout=PATIENCE_MS)
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.press("Backspace")
        self.page.keyboard.type(text)

    def type_in(self, box, control):
        text = NUMBER if box.get_attribute("type") == "number" else TEXT
        self.replace_text(box, text)
        results = {"typing": box.input_value() == text}
        self.page.keyboard.press("Backspace")
        results["Backspace"] = box.input_value() == text[:-1]
        for key in ("ControlOrMeta+a", "ControlOrMeta+c", "ArrowRight", "ControlOrMeta+v"):
            self.page.keyboard.press(key)
        results["pasting"] = box.input_value() == text[:-1] * 2
        self.page.keyboard.press("Tab")
        results["Tab"] = not box.and_(self.page.locator(":focus")).count()
        swallowed = [gesture for gesture, worked in results.items() if not worked]
        return f"does not take {', '.join(swallowed)}" if swallowed else None
