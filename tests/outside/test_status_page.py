"""The status page in headless Chromium, and the metrics under promtool."""

import json
import os
import re
import shutil
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

KIFUMILL = os.environ.get("KIFUMILL", "build/kifumill")
MODEL = '<b>"x'
# Black's third move captures the stone in the corner.
GAME = "(;SZ[9]KM[7.5]RE[B+R];B[ba];W[aa];B[ee];W[ff];B[ab])"
HISTORY = [
    {"version": 1, "model": MODEL, "policy_loss": 4.25, "value_loss": 0.9},
    {"version": 1, "model": MODEL, "policy_loss": 3.5, "value_loss": 0.8, "elo": 120},
]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def eventually(get: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + 60
    while not (value := get()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


@contextmanager
def serving(command: list[str], log: Path, port_pattern: str) -> Iterator[str]:
    """Runs a server that prints its port, and gives its address."""
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            port = eventually(lambda: re.search(port_pattern, log.read_text()))[1]
            yield f"http://127.0.0.1:{port}/"
        finally:
            process.terminate()


def fetch(url: str, body: Any = None, method: str | None = None) -> bytes:
    data = None if body is None else json.dumps(body).encode()
    with DIRECT.open(urllib.request.Request(url, data, method=method), timeout=60) as response:
        return bytes(response.read())


class Browser:
    """The few calls of the WebDriver protocol that these tests need."""

    def __init__(self, driver: str) -> None:
        flags = ["--headless", "--disable-gpu", "--disable-background-networking"]
        flags += ["--disable-component-update", "--disable-quic", "--window-size=1280,1000"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        wishes = {
            "goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags},
            "goog:loggingPrefs": {"browser": "ALL"},
        }
        self.url = f"{driver}session"
        self.url += "/" + self.call("", capabilities={"alwaysMatch": wishes})["sessionId"]

    def call(self, path: str, **body: Any) -> Any:
        return json.loads(fetch(self.url + path, body))["value"]

    def evaluate(self, expression: str) -> Any:
        return self.call("/execute/sync", script=f"return {expression}", args=[])

    def texts(self, selector: str) -> list[str]:
        return list(
            self.evaluate(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent)")
        )

    def click(self, selector: str) -> None:
        (element,) = self.call("/element", using="css selector", value=selector).values()
        self.call(f"/element/{element}/click")

    def stones(self) -> tuple[int, int]:
        return len(self.texts("#board .black")), len(self.texts("#board .white"))


@pytest.fixture(scope="module")
def daemon(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    run = tmp_path_factory.mktemp("run")
    games = run / "data/selfplay" / MODEL
    (run / "game.sgf").write_text(GAME)
    subprocess.run([KIFUMILL, "import", f"--output_dir={games}", run / "game.sgf"], check=True)
    (games / "<img src=x>.tfrecord.zz").write_text("damaged")
    (run / "history.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in HISTORY) + '{"v')
    command = [KIFUMILL, "gather", f"--base_dir={run}", "--interval=100ms", "--listen=0"]
    with serving(command, run / "log", r"listening on http://127.0.0.1:(\d+)/") as url:
        eventually(lambda: json.loads(fetch(url + "status.json"))["passes"])
        yield url


@pytest.fixture(scope="module")
def page(daemon: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    log = tmp_path_factory.mktemp("driver") / "log"
    with serving(["chromedriver", "--port=0"], log, r"successfully on port (\d+)") as driver:
        browser = Browser(driver)
        try:
            browser.call("/url", url=daemon)
            eventually(lambda: browser.texts("#health") == ["healthy"])
            yield browser
        finally:
            fetch(browser.url, method="DELETE")


def test_promtool_accepts_the_metrics(daemon: str) -> None:
    metrics = fetch(daemon + "metrics")
    subprocess.run(["promtool", "check", "metrics"], input=metrics, check=True)
    assert b"kifumill_gather_backlog_examples 5\n" in metrics
    assert b'{model="<b>\\"x"}' in metrics
    assert fetch(daemon + "healthz") == b"ok\n"


def test_the_page_shows_the_run(page: Browser) -> None:
    tiles = dict(zip(page.texts("#tiles dt"), page.texts("#tiles dd"), strict=True))
    assert tiles["Backlog"] == "5chunks of 10,000"
    assert tiles["Black wins"].startswith("100.0%")
    assert page.texts("#rating figcaption span") == ["Elo 120"]
    assert page.texts("#policy-loss figcaption span") == ["training 3.5"]
    assert "not a zlib stream" in page.texts("#skipped td")[1]


def test_names_stay_text(page: Browser) -> None:
    assert page.texts("#models td")[0] == MODEL
    assert page.texts("#skipped td")[0].endswith(f"{MODEL}/<img src=x>.tfrecord.zz")
    assert MODEL in page.texts("#caption")[0]
    assert page.texts("b, img") == []


def test_a_game_can_be_stepped_through(page: Browser) -> None:
    page.click("#first")
    assert page.stones() == (0, 0)
    page.click("#forward")
    assert page.stones() == (1, 0)
    assert page.texts("#caption")[0].startswith("Move 1 of 5 · B9")
    page.click("#last")
    assert page.stones() == (3, 1)
    page.click("#back")
    assert page.stones() == (2, 2)


def test_the_page_loads_nothing_from_outside(page: Browser, daemon: str) -> None:
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert loaded and all(url.startswith(daemon) for url in loaded)
    assert page.call("/se/log", type="browser") == []
