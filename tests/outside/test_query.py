"""KataGo and `query` get what KaTrain sends, and their answers must have the same shape."""

import json
import os
import subprocess

import katago_peer
import pytest

KIFUMILL = os.environ.get("KIFUMILL", "build/kifumill")
SIZE = 7
MOVES = [["B", "D4"], ["W", "C5"], ["B", "E6"]]
# KataGo copies a move's figures to its mirror images, and we search each.
ONLY_KATAGOS = {"isSymmetryOf"}

pytestmark = katago_peer.needs_network


class Client:
    def __init__(self, command, folder):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, cwd=folder, text=True, **pipes)

    def send(self, request):
        print(json.dumps(request), file=self.process.stdin, flush=True)

    def read(self):
        return json.loads(self.process.stdout.readline())

    def read_to_end(self):
        """The answers up to the last for one position."""
        answers = [self.read()]
        while "error" not in answers[-1] and answers[-1].get("isDuringSearch", True):
            answers.append(self.read())
        return answers

    def ask(self, request):
        self.send(request)
        return self.read_to_end()


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    """KataGo, and then ours, with the same network."""
    folder = tmp_path_factory.mktemp("engines")
    katago = katago_peer.command(
        "analysis",
        "analysis_example.cfg",
        numAnalysisThreads=1,
        numSearchThreadsPerAnalysisThread=1,
        nnCacheSizePowerOfTwo=12,
        nnMutexPoolSizePowerOfTwo=8,
        maxBoardSizeForNNBuffer=SIZE,
        nnRandomize="false",
    )
    ours = [os.path.abspath(KIFUMILL), "query", "--threads=2", "--seed=1"]
    clients = [
        Client([*katago, "-model", katago_peer.NETWORK], folder),
        Client([*ours, f"--model={katago_peer.NETWORK}"], folder),
    ]
    yield clients
    for client in clients:
        client.process.kill()
        client.process.wait()


def query(settings=None, **fields):
    """As KaTrain asks about a position."""
    request = {
        "id": "QUERY:1",
        "rules": "japanese",
        "priority": 1000,
        "maxVisits": 16,
        "komi": 6.5,
        "boardXSize": SIZE,
        "boardYSize": SIZE,
        "includeOwnership": True,
        "includeMovesOwnership": True,
        "includePolicy": True,
        "initialStones": [],
        "initialPlayer": "B",
        "moves": MOVES,
        "overrideSettings": {"reportAnalysisWinratesAs": "BLACK", "wideRootNoise": 0.04}
        | (settings or {"maxTime": 8.0}),
    } | fields
    return request | {"analyzeTurns": [len(request["moves"])]}


def shape(value, key=None):
    if isinstance(value, dict):
        return {k: shape(v, k) for k, v in value.items() if k not in ONLY_KATAGOS}
    if isinstance(value, list):
        kinds = {json.dumps(shape(item), sort_keys=True) for item in value}
        return [sorted(kinds), len(value) if key in ("ownership", "policy") else None]
    is_echo = key in ("id", "turnNumber", "isDuringSearch", "field", "currentPlayer")
    return value if is_echo else type(value).__name__


RULES = ("chinese", "korean", "aga", "tromp-taylor", "new zealand", "stone_scoring")
AVOID = [{"moves": ["C3", "C4", "pass"], "player": player, "untilDepth": 1} for player in "BW"]
QUERIES = {
    "plain": query(),
    **{rules: query(rules=rules, maxVisits=2) for rules in RULES},
    "rules in parts": query(rules={"ko": "SIMPLE", "scoring": "AREA", "hasButton": True}),
    "empty board": query(moves=[], komi=0),
    "handicap": query(initialStones=[["B", "C3"], ["B", "E5"]], initialPlayer="W", moves=[]),
    "after two passes": query(rules="chinese", moves=[*MOVES, ["W", "pass"], ["B", "pass"]]),
    "policy alone": query(maxVisits=1),
    "sweep": query(includeOwnership=False, includeMovesOwnership=False, includePolicy=False),
    "region": query(avoidMoves=AVOID),
    "illegal move": query(moves=[*MOVES, ["W", "D4"]]),
    "unknown setting": query({"noSuchSetting": 1}),
    "unknown field": query(noSuchField=1),
    "visits of variations": query(includePVVisits=True),
}


@pytest.mark.parametrize("name", QUERIES)
def test_answers_have_the_same_shape(engines, name):
    theirs, ours = (engine.ask(QUERIES[name]) for engine in engines)
    assert list(map(shape, ours)) == list(map(shape, theirs))
    if name == "illegal move":
        assert ours == theirs


def test_the_figures_mean_the_same(engines):
    """Black is far ahead here, with White to move, and the position has no symmetry."""
    stones = [["B", f"C{row}"] for row in range(1, 7)] + [["B", "D6"], ["B", "D7"], ["B", "F2"]]
    stones += [["W", point] for point in ("B1", "B2", "B3", "B4", "B5", "B6", "B7", "C7", "A4")]
    request = query(rules="chinese", komi=0.5, initialStones=stones, initialPlayer="W", moves=[])
    (theirs,), (ours,) = (engine.ask(request) for engine in engines)
    assert ours["rootInfo"]["winrate"] == pytest.approx(theirs["rootInfo"]["winrate"], abs=0.15)
    assert ours["rootInfo"]["scoreLead"] == pytest.approx(theirs["rootInfo"]["scoreLead"], abs=6)
    assert ours["ownership"] == pytest.approx(theirs["ownership"], abs=0.5)
    assert [share < 0 for share in ours["policy"]] == [share < 0 for share in theirs["policy"]]


def test_pondering_reports_until_it_is_terminated(engines):
    terminate = {"action": "terminate", "terminateId": "QUERY:1", "id": "QUERY:2"}
    shapes = []
    for engine in engines:
        engine.send(query(maxVisits=10_000_000, reportDuringSearchEvery=0.05))
        while not (report := engine.read())["moveInfos"]:
            pass
        engine.send(terminate)
        answers = engine.read_to_end()
        # KataGo's threads may write the echo after the search's last answer.
        assert terminate in answers or engine.read() == terminate
        shapes.append((shape(report), shape(answers[-1])))
    assert shapes[0] == shapes[1]


def test_a_client_may_send_everything_before_it_reads():
    lines = [json.dumps(query(id=f"{number:0400}", maxVisits=1)) for number in range(400)]
    command = [KIFUMILL, "query", "--model=built-in", "--threads=1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as engine:
        engine.stdin.write("\r\n".join(lines).encode())
        engine.stdin.close()
        assert [int(json.loads(line)["id"]) for line in engine.stdout] == list(range(400))
    assert engine.returncode == 0
