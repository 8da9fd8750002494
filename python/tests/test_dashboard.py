"""The dashboard in headless Chromium, against a real server."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import LABELS, made_up_events

FIGURES = {"binary": "Calibration", "multiclass": "Confusion", "regression": "Forecasts"}
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium and "CI" not in os.environ:
        pytest.skip("left out, as chromium is not on the path: the dashboard")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on(
        "request", lambda own: own.url.startswith("http://127.0.0.1:") or faults.append(own.url)
    )
    yield page
    page.close()
    assert not faults


def tile(page, caption):
    return page.locator("#tiles div", has_text=caption).locator("strong")


def test_it_starts_empty_follows_a_model_and_outlives_the_server(page, server):
    page.goto(server.url)
    expect(page.locator("#empty")).to_contain_text(f"curl -X PUT {server.url}/v1/models/shop")
    model, events = server.client("shop"), made_up_events("binary", 500)
    model.create()
    model.send(events[:10])
    expect(tile(page, "waiting")).to_have_text("10")
    expect(page.locator("#empty")).to_be_hidden()
    model.send(events[10:])
    expect(tile(page, "rows scored")).to_have_text("480")
    expect(page.locator("#report")).to_contain_text("Label delays")
    expect(page.locator("#report")).to_contain_text("What to do")
    expect(page.locator("#report")).not_to_contain_text(re.compile("--[a-z]|before the next row"))

    server.kill()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(tile(page, "rows scored")).to_have_text("480")
    server.start()
    expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize("width", [1200, 360])
def test_each_task_has_its_figures_and_they_fit(page, server, width):
    for task in LABELS:
        server.client(task).create(task=task)
        server.client(task).send(made_up_events(task, 400))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(server.url)
    for task, figure in FIGURES.items():
        page.get_by_role("link", name=task).click()
        expect(page.locator("#model > h2")).to_have_text(task)
        expect(page.locator("#report")).to_contain_text(re.compile(figure, re.IGNORECASE))
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        shrinking = "all => all.map(svg => svg.clientWidth / svg.width.baseVal.value)"
        assert min(page.locator("figure > svg").evaluate_all(shrinking)) > 0.95


def test_users_text_stays_text_behind_a_token(page, serve):
    server = serve(token="secret")
    model = server.client("m")
    model.create(task="multiclass")
    rows = [{SCRIPT: n % 2, "c": SCRIPT, f"{SCRIPT}day": "2024-01-01"} for n in range(200)]
    model.send({"features": row, "label": SCRIPT * (1 + row[SCRIPT])} for row in rows)
    page.goto(server.url)
    for token, message in [("wrong", "needs its token"), ("secret", "wrong")]:
        expect(page.get_by_role("alert")).to_contain_text(message)
        page.get_by_label("Token").fill(token)
        page.get_by_role("button").click()
    expect(page.locator("#report")).to_contain_text(SCRIPT)
    assert page.locator("main script, main img").count() == 0
