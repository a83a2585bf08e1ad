"""The features are made up, so that what can be learnt is known. `loadtest reid` uses the real ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.access.audit import AuditLog
from roadmesh.access.gate import Gate
from roadmesh.access.grants import Grant, Source
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.feedback import examples, training
from roadmesh.reid.follower import Follower
from roadmesh.reid.heads import Head, Heads, unit
from roadmesh.reid.training import scoring, vehicles
from roadmesh.reid.training.trial import Split, improve
from roadmesh.store import open_store
from tests.feedback.rig import feedback_on
from tests.plugins.commands import rows as command
from tests.stores import STORE_FIXTURES, each_store, sighting

pytest_plugins = STORE_FIXTURES

VEHICLES, SIZE = 50, 24
BASE = Head.untrained("made up", SIZE)
TRUE_PAIRS = [(2 * n, 2 * n + 1) for n in range(VEHICLES)]
NEIGHBOURS = [(2 * n + 1, 2 * n + 2) for n in range(VEHICLES - 1)]


def made_up(seed=0):
    """Two rows for each vehicle. Four strong directions stand for the light, and say nothing of it."""
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(VEHICLES, SIZE)).repeat(2, axis=0) + rng.normal(0, 0.3, (2 * VEHICLES, SIZE))
    rows[:, :4] = rng.normal(0, 5, (2 * VEHICLES, 4))
    return unit(rows)


class CropsAsFeatures:
    identity, size = BASE.backbone, SIZE

    def __init__(self, models=None):
        pass

    def of_crops(self, crops):
        return np.stack([np.frombuffer(crop, np.float32) for crop in crops])


def judged(store, folder, confirmed):
    crops = {f"s{n:03}": row.tobytes() for n, row in enumerate(made_up())}
    store.put([sighting(id, plate=None, confidence=None) for id in crops], crops)
    service = feedback_on(store, folder)
    for first, second in confirmed:
        service.judge(f"s{first:03}", f"s{second:03}", True)
    return service


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "Features", CropsAsFeatures)
    return lambda *args: command("train", *args, "--data", tmp_path)


def test_true_verdicts_improve_the_ranking_of_other_vehicles():
    trial = improve(made_up(), TRUE_PAIRS, NEIGHBOURS, BASE)
    unseen, owners = made_up(seed=1), np.arange(2 * VEHICLES) // 2
    before, after = (scoring.scores(head.vectors(unseen), owners) for head in (BASE, trial.head))
    assert (trial.result, before.map < 0.5, after.map > 0.9) == ("better", True, True)


def test_verdicts_that_are_noise_are_not_promoted():
    shuffles = (np.random.default_rng(seed).permutation(2 * VEHICLES) for seed in range(5))
    trials = [improve(made_up()[order], TRUE_PAIRS, [], BASE) for order in shuffles]
    assert all(trial.head and trial.result != "better" for trial in trials)


def test_held_out_pictures_have_no_effect_on_the_head():
    held_out, other = [n < 30 for n in range(2 * VEHICLES)], made_up()
    other[:30] = made_up(seed=1)[:30]
    first, second = (improve(rows, TRUE_PAIRS, NEIGHBOURS, BASE, held_out) for rows in (made_up(), other))
    assert (first.head.id == second.head.id, first.old.map == second.old.map) == (True, False)


def test_vehicle_with_contradicting_verdicts_is_left_out():
    split = Split.of([(0, 1), (1, 2), (3, 4)], [(0, 2), (2, 3)], [False] * 5)
    assert split.training.tolist() == [False, False, False, True, True]


def test_scores_are_as_worked_out_by_hand_and_a_tie_is_no_hit():
    angles = np.array([0, 0.3, 0.1, 3, 3.1])
    found = scoring.scores(np.stack([np.cos(angles), np.sin(angles)], axis=1), np.array([0, 0, 1, 2, 2]))
    assert (found.rank1, found.map) == (0.5, 0.75)
    assert scoring.scores(np.ones((4, 2)), np.array([0, 0, 1, 1])).rank1 == 0


_LINKS = st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), max_size=12)


@given(_LINKS, _LINKS)
def test_no_vehicle_is_on_both_sides_and_no_picture_changes_side(links, later):
    names = list(map(str, range(20)))
    first = vehicles.sides(vehicles.joined(20, links), names, [None] * 20)
    second = vehicles.sides(vehicles.joined(20, links + later), names, first)
    assert all(first[a] == first[b] for a, b in links) and all(second[a] == second[b] for a, b in later)
    assert all(new in (old, None) for old, new in zip(first, second, strict=True))


def test_command_promotes_refuses_a_repeat_and_rolls_back(tmp_path, train):
    with open_store(Config(data=tmp_path)) as store:
        judged(store, tmp_path, TRUE_PAIRS[:5])
        assert [(row["result"], row["version"]) for row in train()] == [("too little feedback", None)]
        with pytest.raises(InputError, match="nothing to roll back"):
            train("--rollback")
        judged(store, tmp_path, TRUE_PAIRS[5:])
        running = Follower(store.shelves, CropsAsFeatures())

        def served():
            if running.needs_building():
                running.build()
            return running.latest().version

        assert (train("--dry-run")[0]["result"], served()) == ("better", "base")
        [first], [repeat] = train(), train()
        assert (first["promoted"], first["map"] > first["rival_map"], served()) == (True, True, "v1")
        assert (repeat["result"], repeat["rival_map"]) == ("not better", first["map"])
        listed = train("--list")
        assert [(row["version"], row["in_use"]) for row in listed] == [
            ("base", False),
            ("v1", True),
            ("v2", False),
        ]
        assert listed[1]["owner"].startswith("local:")
        assert (train("--rollback")[0]["version"], served()) == ("base", "base")
        for name, message in [("v2", "never promoted"), ("v9", "no version")]:
            with pytest.raises(InputError, match=message):
                train("--use", name)
        assert (train("--use", "v1")[0]["in_use"], served()) == (True, "v1")
        actions = [one.action for one in AuditLog(store).newest_first()]
        assert actions[:5] == ["switch model", "switch model", "train", "promote model", "train"]


@each_store
def test_held_out_vehicle_that_is_joined_to_a_trained_one_is_used_for_neither(store, tmp_path):
    def sides():
        found = examples.collect(store, Config(data=tmp_path), lambda _: True)
        examples.fix_sides(store, found)
        return {one.id: side for one, side in zip(found.sightings, found.held_out, strict=True)}

    service = judged(store, tmp_path, TRUE_PAIRS[:8])
    before = sides()
    held, trained = (next(id for id, side in before.items() if side is which) for which in (True, False))
    verdict = service.judge(held, trained, True)
    assert [side for id, side in sides().items() if side != before[id]] == [None] * 4
    service.undo(verdict)
    assert sides() == before


def test_private_sources_are_not_trained_on(tmp_path, train):
    with open_store(config := Config(data=tmp_path)) as store:
        judged(store, tmp_path, TRUE_PAIRS)
        Gate(store, config).grants.change(Source("camera", "gate"), lambda _: Grant(private=True))
        assert (train()[0]["training_vehicles"], Heads(store.shelves).current()) == (0, "base")
