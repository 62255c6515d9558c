"""A test that sets a value, or calls what a control calls, passes over a control that nobody can use."""

import re
from pathlib import Path

import pytest

HERE = Path(__file__)
SCRIPTS = sorted(
    {*HERE.parent.glob("*.py"), *HERE.parent.glob("*.js"), HERE.parents[2] / "benchmarks/browser.py"}
)
SHORTCUT = re.compile(
    r"""
    \.(fill|select_option|select_text|insert_text|set_checked|press_sequentially|focus)\(
    | (?<!keyboard)\.press\(                     # a locator's, which takes the focus by script
    | (?<!keyboard)(?<!screen)(?<!self)\.type\([^,)]*\)
    | \.dispatch_event\((?!.*"drop") | dispatchEvent\(
    | force=True
    | (evaluate|=>).*(\.(click|submit|requestSubmit|showModal)\(\)|\.(value|checked)\ =\ )
    | \bact\( | static/server\.js | \.post\(.*/do/
    """,
    re.VERBOSE,
)


@pytest.mark.parametrize(
    "script", [script for script in SCRIPTS if script != HERE], ids=lambda file: file.name
)
def test_only_real_keys_and_a_real_pointer_are_used(script):
    lines = script.read_text(encoding="utf-8").splitlines()
    assert not [f"{number}: {line.strip()}" for number, line in enumerate(lines, 1) if SHORTCUT.search(line)]


@pytest.mark.parametrize(
    "line",
    [
        'page.fill("#low-text", "dark")',
        'page.select_option("#face-choice", "main")',
        'screen.at(0).press("l")',
        'page.locator("#folder").type("photos")',
        'page.dispatch_event("#swap", "click")',
        'page.click("#swap", force=True)',
        'button.evaluate("(button) => button.click()")',
        'await act("swap")',
    ],
)
def test_each_kind_of_shortcut_is_noticed(line):
    assert SHORTCUT.search(line)
