"""Search from Python, and filing its games."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from using import ROOT, contents, program, summary

import kifumill

# Black has passed, so White ends the game with a pass, and wins.
WHITE_CAN_WIN = kifumill.Position(5, 0.5).play("pass")


def uniform(planes):
    return np.zeros((len(planes), planes.shape[1] ** 2 + 1)), np.zeros(len(planes))


@pytest.mark.parametrize("search", ["puct", "gumbel"])
def test_results_are_by_move_and_for_black(search):
    positions = [kifumill.Position(9).play("E5"), kifumill.Position(5, 0.5), WHITE_CAN_WIN]
    settings = {"search": search, "num_readouts": 50, "threads": 2, "precision": "fp32"}
    results = kifumill.search(positions, "built-in", **settings)
    for position, result in zip(positions, results, strict=True):
        assert result.visits.sum() == 50 and result.visits[result.move] > 0
        assert np.flatnonzero(result.priors).tolist() == position.legal_moves()
        np.testing.assert_allclose([result.priors.sum(), result.policy.sum()], 1, atol=1e-5)
        np.testing.assert_array_equal(np.isnan(result.values), result.visits == 0)
        assert str(result.position) == str(position)
    assert results[1].value > 0.5 and results[1].score > 0
    assert results[2].value < 0 and results[2].values[results[2].move] < -0.5
    assert kifumill.search([]) == []


def test_katagos_networks_search_but_do_not_load_into_pytorch():
    import kifumill.torch

    if not (networks := sorted(ROOT.parent.glob("shared/peers/katago/g170*.gz"))):
        pytest.skip("it needs ../shared/peers")
    boards = [kifumill.Position(9, 40), kifumill.Position(7, -40)]
    lost, won = kifumill.search(boards, networks[0], num_readouts=4, precision="fp32")
    assert lost.value < -0.5 < 0.5 < won.value and len(won.visits) == 50
    with pytest.raises(kifumill.Error, match="KataGo's cannot be trained"):
        kifumill.torch.load(networks[0])


def test_a_seed_repeats_a_search_and_only_exploring_adds_noise():
    def visits(seed, explore):
        flags = {"seed": seed, "threads": 1, "explore": explore}
        return kifumill.search([kifumill.Position(5)], uniform, **flags)[0].visits.tolist()

    assert visits(1, True) == visits(1, True) != visits(2, True)
    assert visits(1, False) == visits(2, False)


def test_exploring_follows_the_runs_schedule_as_a_worker_does(tmp_path):
    program("bootstrap", f"--base_dir={tmp_path}", "--from_model=built-in", "--board_size=5")

    def readouts(model, **flags):
        position = kifumill.Position(5)
        return kifumill.search([position], model, base_dir=tmp_path, **flags)[0].visits.sum()

    assert readouts(None, explore=True) == readouts(uniform, explore=True) == 32
    assert readouts(None, explore=True, num_readouts=16) == readouts(None) == 16


def test_a_function_gives_the_priors_and_the_score_and_may_change():
    lead = 3

    def evaluate(planes):
        assert planes.shape[1:] == (5, 5, 16)
        policy = np.tile(np.where(np.arange(26) == 12, 0.75, 0.01), (len(planes), 1))
        return policy, np.zeros(len(planes)), np.full(len(planes), lead)

    searcher = kifumill.Searcher(evaluate, input_features="tactics", num_readouts=4)
    (result,) = searcher.search([kifumill.Position(5)])
    assert (result.move, result.score, searcher.evaluations) == (12, 3, 5)
    assert result.priors[12] == pytest.approx(0.75)
    lead = 4
    assert searcher.search([kifumill.Position(5)])[0].score == 4


def test_steps_and_planes_of_ones_own_give_what_a_function_does():
    def by_stones(stones):
        return np.zeros((len(stones), 26)), np.tanh(stones.sum((1, 2)) / 4)

    def by_planes(planes):
        return by_stones(np.array(list(map(kifumill.stones_of, planes))))

    positions = [kifumill.Position(5).play("C3"), WHITE_CAN_WIN]
    search = kifumill.Search(positions, num_readouts=40)
    while leaves := search.leaves():
        search.expand(*by_stones(np.array([leaf.stones for leaf in leaves])))
    own = kifumill.search(positions, by_stones, planes=lambda p: p.stones, num_readouts=40)
    wanted = kifumill.search(positions, by_planes, num_readouts=40)
    for results in (search.results(), own):
        for ours, theirs in zip(results, wanted, strict=True):
            np.testing.assert_array_equal(ours.visits, theirs.visits)
    assert own[1].move == 25

    search.play([wanted[0].move, None])
    while leaves := search.leaves():
        search.expand(*by_stones(np.array([leaf.stones for leaf in leaves])))
    (below,) = search.results()
    assert below.visits.sum() == 40 + wanted[0].visits[wanted[0].move] - 1


def test_slips_are_named(played):
    search = kifumill.Search([kifumill.Position(5).play("C3")])
    pair = [kifumill.Position(5), kifumill.Position(7)]
    minigos = played.parent / "minigo"
    program("bootstrap", f"--base_dir={minigos}", "--board_size=5", "--trunk_layers=0")
    for slip, message in [
        (search.results, "yet to be evaluated"),
        (lambda: search.expand([[0] * 26], [0]), "no leaves wait"),
        (lambda: search.play([12]), "occupied"),
        (lambda: search.play([]), "must be 1 moves"),
        (lambda: search.leaves() and search.results(), "leaves wait"),
        (lambda: search.expand([[0] * 25], [0]), r"must be \[1, 26\]"),
        (lambda: search.expand([[0] * 26], [np.nan]), "not finite"),
        (lambda: kifumill.Search(pair), "one board"),
        (lambda: kifumill.search(pair, minigos), "fits only 5x5"),
        (lambda: kifumill.search(pair, "absent.minigo"), "absent.minigo"),
        (lambda: kifumill.search(pair, num_reedouts=2), "did you mean"),
        (lambda: kifumill.search(pair, planes=str), "only a function"),
    ]:
        with pytest.raises(kifumill.Error, match=message):
            slip()


def game_from(position, *moves):
    positions = [position.play(*moves[:count]) for count in range(len(moves))]
    results = kifumill.search(positions, uniform, num_readouts=2)
    return [replace(result, move=move) for result, move in zip(results, moves, strict=True)]


def test_a_recorder_files_games_as_a_worker_does(played, tmp_path):
    run = shutil.copytree(played, tmp_path / "run")
    with kifumill.Recorder(run, holdout_pct=0, sgf_pct=1) as recorder:
        recorder.add(game_from(recorder.start, 12, 25, 25), mine=[1, 2, 3])
        recorder.add(game_from(recorder.start, 0, 12), winner=-1)
    arrays = kifumill.read(run / "data/selfplay/000000-python")
    assert arrays.keys() == {"mine", *kifumill.read(played)}
    assert arrays["outcome"].tolist() == [1, 1, 1, -1, -1] and arrays["score"][0] == 25 - 3.5
    assert arrays["mine"].tolist() == [1, 2, 3, -1, -1] and arrays["ownership"][0].all()
    np.testing.assert_array_equal(arrays["x"][1], recorder.start.play(12).planes("tactics"))
    assert len(list(run.glob("sgf/000000-python/clean/*.sgf"))) == 2
    assert summary("kifumill", "gather", f"--base_dir={run}", "--strict")["examples"] == 5


def test_a_recorder_refuses_what_would_mislabel(played, tmp_path):
    run = shutil.copytree(played, tmp_path / "run")
    recorder = kifumill.Recorder(run, games_per_file=1)
    before, whole = contents(run), game_from(recorder.start, 12, 25, 25)
    for game, winner, message in [
        (whole[:2], None, "must either be over"),
        (whole, 1, "must either be over"),
        (whole[1:], None, "not where the moves lead"),
        ([], 1, "needs a move"),
        ([replace(whole[0], policy=np.ones(26))], 1, "adds up to 26"),
        ([replace(whole[0], policy=np.ones(3))], 1, "must have 26"),
        (game_from(kifumill.Position(5, 0.5), 12), 1, "but the run is 5x5 at komi 3.5"),
        (game_from(kifumill.Position(5, 3.5, "japanese"), 12), 1, "rules japanese"),
    ]:
        with pytest.raises(kifumill.Error, match=message):
            recorder.add(game, winner)
    recorder.flush()
    assert contents(run) == before
