"""How the status page shows a run's progress, in headless Chromium."""

import json
import os
import subprocess
import time

import pytest
from browsing import KIFUMILL, LISTENING, browsing, eventually, fetch, serving

END, HOME, LEFT, RIGHT = "\ue010", "\ue011", "\ue012", "\ue014"


def add_models(run, numbers, rated_every):
    with (run / "history.jsonl").open("a") as file:
        for n in numbers:
            line = {"model": f"{n:06}-kifumill", "step": 50 * n, "seconds": 2}
            line |= {"policy_loss": 4 - n / 1000, "value_loss": 0.24}
            line["holdout"] = {"policy_loss": 4, "value_loss": 0.89, "target_value_loss": 0.25}
            print(json.dumps(line | ({"elo": n} if n % rated_every == 0 else {})), file=file)


def add_game(run, model, age=0):
    games = run / "data/selfplay" / model
    (run / "game.sgf").write_text("(;SZ[7]KM[7.5]RE[B+R];B[ba];W[aa];B[ee])")
    subprocess.run([KIFUMILL, "import", f"--output_dir={games}", run / "game.sgf"], check=True)
    for file in games.iterdir():
        os.utime(file, (time.time() - age,) * 2)


def gathering(run):
    command = [KIFUMILL, "gather", f"--base_dir={run}", "--interval=100ms", "--listen=0"]
    return serving(command, run / "log", LISTENING)


def corners(page, chart):
    return page.evaluate(f"document.querySelector('#{chart} polyline')?.points.length ?? 0")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with browsing(tmp_path_factory.mktemp("driver") / "log") as started:
        yield started


@pytest.fixture
def page(browser, tmp_path):
    add_models(tmp_path, range(1, 1102), rated_every=66)
    add_game(tmp_path, "001056-kifumill")
    with gathering(tmp_path) as url:
        eventually(lambda: json.loads(fetch(url + "status.json"))["models"])
        browser.open(url)
        yield browser


def test_ratings_outlive_thinning_and_start_at_zero(page):
    assert corners(page, "rating") == 17
    # 1,056 against 726.
    assert page.texts("#progress") == [
        "The run beats its model of 11 minutes ago about 87% of the time."
    ]
    assert page.texts("#rating .tick")[:2] == ["0 min", "5 min"]
    assert page.texts("#value-loss figcaption span") == ["training 0.24", "holdout 0.25"]
    row = dict(zip(page.texts("#models th"), page.texts("#models td"), strict=True))
    assert (row["Elo"], row["Value loss"]) == ("1,056", "0.24")


@pytest.mark.parametrize("kind", ["mouse", "touch"])
def test_a_reading_lasts_across_a_refresh(page, tmp_path, kind):
    page.point(kind, "#rating", 120)
    reading = page.texts("#rating figcaption")
    assert reading == ["Elo 66000066-kifumill"]
    add_models(tmp_path, [1102], rated_every=1)
    eventually(lambda: corners(page, "rating") == 18)
    assert page.texts("#rating figcaption") == reading


def test_keys_read_charts_and_scroll_the_page(page, tmp_path):
    page.press(END)
    eventually(lambda: page.evaluate("scrollY") > 0)
    page.evaluate("document.querySelector('#rating').focus()")
    for key in (HOME, RIGHT, RIGHT, LEFT):
        page.press(key)
    assert page.texts("#rating figcaption span") == ["Elo 66"]

    page.click("#game-list button")
    add_game(tmp_path, "001057-kifumill")
    eventually(lambda: len(page.texts("#game-list button")) == 2)
    assert page.evaluate("document.activeElement.title").startswith("001056")


@pytest.mark.parametrize("width", [390, 920])
def test_names_stay_on_one_line(page, width):
    size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": True}
    page.call("/goog/cdp/execute", cmd="Emulation.setDeviceMetricsOverride", params=size)
    try:
        assert page.evaluate("document.querySelector('#models td').offsetHeight") < 32
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    finally:
        page.call("/goog/cdp/execute", cmd="Emulation.clearDeviceMetricsOverride", params={})


def test_the_curves_outlive_a_restart(browser, tmp_path):
    add_models(tmp_path, range(1, 4), rated_every=1)
    add_game(tmp_path, "000003-kifumill", age=100)
    subprocess.run([KIFUMILL, "gather", f"--base_dir={tmp_path}"], check=True)
    with gathering(tmp_path) as url:
        browser.open(url)
        eventually(lambda: corners(browser, "throughput") >= 9)
        assert corners(browser, "rating") == 4


def test_an_empty_run_shows_its_own_board(browser, tmp_path):
    subprocess.run([KIFUMILL, "bootstrap", f"--base_dir={tmp_path}", "--board_size=7"], check=True)
    with gathering(tmp_path) as url:
        browser.open(url)
        eventually(lambda: len(browser.texts("#board line")) == 14)


def test_a_fresh_run_shows_a_trend(browser, tmp_path):
    command = [KIFUMILL, "run", f"--base_dir={tmp_path}/run", "--board_size=5", "--listen=0"]
    with serving([*command, "--threads=1", "--seed=1"], tmp_path / "log", LISTENING) as url:
        browser.open(url)
        eventually(lambda: corners(browser, "rating") >= 4)
        ratings = [rating["elo"] for rating in json.loads(fetch(url + "status.json"))["ratings"]]
        assert ratings[0] == 0 < ratings[3]
        assert browser.texts("#progress")[0].startswith("The run beats its ")
