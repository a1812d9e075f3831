"""Playing and reviewing in headless Chromium, with the built-in model."""

import random

import pytest
from browsing import KIFUMILL, LISTENING, browsing, eventually, serving

ENTER, END, LEFT, UP = "\ue007", "\ue010", "\ue012", "\ue013"
PHONE = {"width": 360, "height": 740, "deviceScaleFactor": 2, "mobile": True}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    command = [KIFUMILL, "play", "--model=built-in", "--listen=0", "--seed=1", "--threads=1"]
    log = tmp_path_factory.mktemp("play") / "log"
    with serving([*command, "--resign_threshold=1", "--precision=fp32"], log, LISTENING) as url:
        yield url


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with browsing(tmp_path_factory.mktemp("driver") / "log") as started:
        yield started


@pytest.fixture
def page(browser, server):
    browser.call("/url", url=server)
    wait_for_turn(browser)
    yield browser
    browser.call("/url", url=f"{server}play.css")
    browser.evaluate("sessionStorage.clear()")
    devtools(browser, "Emulation.clearDeviceMetricsOverride")
    logs = browser.call("/se/log", type="browser")
    assert [entry for entry in logs if entry["source"] != "network"] == []


def devtools(page, command, **params):
    page.call("/goog/cdp/execute", cmd=command, params=params)


def text(page, element):
    return page.texts(f"#{element}")[0]


def session(page, expression):
    return page.evaluate(f"import('./session.js').then(({{ session }}) => {expression})")


def wait_for_turn(page, frames=1):
    """Until the game has so many frames, and the model has nothing more to do."""
    wanted = f"session.view?.frames.length >= {frames}"
    eventually(
        lambda: session(page, wanted) and text(page, "state") not in ("Thinking", "Counting")
    )


def tap(page, kind, point, size=9):
    place = f"new DOMPoint({point % size}, {point // size})"
    at = page.evaluate(f"{place}.matrixTransform(board.getScreenCTM()).toJSON()")
    steps = [{"type": "pointerMove", "x": int(at["x"]), "y": int(at["y"]), "duration": 0}]
    steps += [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
    device = {"type": "pointer", "id": kind, "parameters": {"pointerType": kind}}
    page.call("/actions", actions=[device | {"actions": steps}])


def new_game(page, **choices):
    session(page, "void (window.earlier = session.view)")
    page.click("#new")
    eventually(lambda: page.evaluate("setup.open"))
    for name, value in choices.items():
        page.click(f"[name={name}] option[value='{value}']")
    page.click("#start")
    eventually(lambda: session(page, "session.view !== window.earlier"))
    wait_for_turn(page)


def open_sgf(page, file, sgf):
    file.write_text(sgf)
    (chooser,) = page.call("/element", using="css selector", value="#file").values()
    page.call(f"/element/{chooser}/value", text=str(file))


def test_a_new_game_takes_the_chosen_rules(page):
    new_game(page, rules="japanese")
    assert "japanese rules" in text(page, "players")


@pytest.mark.parametrize("pointer", ["mouse", "touch"])
def test_a_whole_game_ends_in_a_count(page, pointer, tmp_path):
    if pointer == "touch":
        devtools(page, "Emulation.setDeviceMetricsOverride", **PHONE)
    new_game(page, readouts=16)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    choices = random.Random(1)
    while not session(page, "session.view.over"):
        frames = session(page, "session.view.frames")
        stones = frames[-1]["stones"]
        # Far from other stones a move is legal. This player loses them all, and soon gives up.
        free = [p for p in range(10, 71) if stones[p] + stones[p - 9] + stones[p + 9] == "..."]
        if len(frames) < 16:
            tap(page, pointer, choices.choice(free))
        else:
            page.click("#pass")
        wait_for_turn(page, len(frames) + 1)

    result = text(page, "state")
    assert result.startswith("White wins by")
    assert page.texts("#board .dead")
    assert sum(page.stones()) < 60, "it filled the board"
    dead = session(page, "session.count.dead")
    tap(page, pointer, dead[0])
    eventually(lambda: text(page, "state") != result)
    tap(page, pointer, dead[0])
    eventually(lambda: text(page, "state") == result)

    devtools(page, "Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    page.click("#save")
    (saved,) = eventually(lambda: list(tmp_path.glob("*.sgf")))
    assert f"RE[W+{result.split()[-1]}]" in eventually(saved.read_text)


def test_keys_play_undo_and_ask_and_a_reload_keeps_the_game(page):
    for key in (UP, UP, LEFT, ENTER):
        page.press(key)
    wait_for_turn(page, 3)
    assert session(page, "session.view.frames[1].move") == 30
    page.press(ENTER)
    assert "D6 is on an occupied point" in eventually(lambda: text(page, "error"))
    page.press("h")
    page.press("t")
    eventually(lambda: "leads by" in text(page, "verdict") and page.texts("#board .best"))
    assert page.texts("#board rect")

    page.call("/refresh")
    wait_for_turn(page, 3)
    page.click("#resign")
    assert text(page, "state") == "White wins by resignation"
    page.press("u")
    eventually(lambda: "Your move" in text(page, "state"))
    assert page.stones() == (1, 1)
    page.press("u")
    eventually(lambda: page.stones() == (0, 0))


def test_a_model_of_one_board_and_komi_says_so_on_another(browser, tmp_path):
    command = [KIFUMILL, "play", "--model=pretrained/9x9.minigo", "--listen=0", "--threads=1"]
    with serving(command, tmp_path / "log", LISTENING) as url:
        browser.call("/url", url=url)
        wait_for_turn(browser)
        new_game(browser, size=13, handicap=2, readouts=1)
        assert "learned on 9×9" in text(browser, "caveat")
        assert "assume komi 7.5" in text(browser, "caveat")
        assert browser.evaluate("document.body.textContent").count("untrained") == 14
        browser.call("/url", url=f"{url}play.css")


def test_a_large_board_with_handicap_takes_two_taps_on_a_phone(page):
    devtools(page, "Emulation.setDeviceMetricsOverride", **PHONE)
    new_game(page, size=19, handicap=4, readouts=1)
    assert page.stones() == (4, 1)
    assert text(page, "caveat") == "" and "komi 0.5" in text(page, "players")
    assert "untrained" not in page.evaluate("document.body.textContent")
    tap(page, "touch", 0, size=19)
    eventually(lambda: page.texts("#board .aim"))
    assert page.stones() == (4, 1)
    tap(page, "touch", 0, size=19)
    eventually(lambda: page.stones() == (5, 2))


def test_passing_with_dead_stones_on_the_board_is_no_blunder(page, tmp_path):
    root = "SZ[9]KM[0.5]AB[ea:ei][ba:bi][ac][af]AW[fa:fi][ha:hi][ic][if][ce]"
    open_sgf(page, tmp_path / "a.sgf", f"(;{root};B[];W[])")
    eventually(lambda: page.texts("#worst") == ["No move loses much."])


def test_a_review_finds_the_worst_move(page, tmp_path):
    open_sgf(page, tmp_path / "bad.sgf", "(;SZ[9];B[aa];W[aa])")
    assert "bad.sgf: move 2" in eventually(lambda: text(page, "error"))
    # Whoever plays E1 captures a whole column.
    root = "SZ[9]PB[<i>x</i>]AB[da:di][fa:fi]AW[ea:eh][ga:gi]"
    open_sgf(page, tmp_path / "a.sgf", f"(;{root};B[aa]C[oops];W[ei];B[be];W[he];B[bg])")
    eventually(lambda: session(page, "session.judgments.size") == 6)
    assert page.evaluate("document.querySelector('#chances polyline').points.length") == 6
    assert "<i>x</i>" in text(page, "players")
    assert page.texts("#worst button")[0].startswith("1. Black A9 loses")
    page.click("#worst button")
    assert (page.stones(), text(page, "comment")) == ((19, 17), "oops")
    page.press(END)
    assert text(page, "state") == "Move 5 of 5: Black B3"
    page.press(LEFT)
    page.click("#take-over")
    eventually(lambda: text(page, "state") == "White H5. Your move")
