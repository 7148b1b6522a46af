"""What a person does and sees on a page of the console."""

from playwright.sync_api import expect


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def press(within, name):
    button(within, name).click()


def click_twice(target, pause=200):
    """As a hand does: the second click falls on whatever is in that place by then."""
    box = None
    # An element that is redrawn just then has no box.
    while box is None:
        target.hover()
        box = target.bounding_box()
    for _ in range(2):
        target.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        target.page.wait_for_timeout(pause)


def shows(within, text):
    expect(within.get_by_text(text).first).to_be_visible()


def rows_of(page):
    return page.locator(".grid tr:has(td)")
