import numpy as np

from raglan_tune.search import Search
from raglan_tune.space import Knob, Space
from raglan_tune.suites import SUITES
from raglan_tune.verdict import Verdict, score
from raglan_tune.workload import Wishes, workload_of

SPACE = Space("made", "up", False, tuple(Knob(f"k{size}", 0, tuple(range(size))) for size in (3, 4, 5, 6, 8)))


def landscape(random):
    """A bowl for each knob, two knobs that act together, and a value that crashes. The least is 0."""
    sizes = np.array([len(knob.values) for knob in SPACE.knobs])
    best, depth = random.integers(sizes), random.uniform(0.1, 0.8, len(sizes))

    def cost(point):
        away = (point - best) / sizes
        return (
            None if point[4] == (best[4] + 3) % 8 else (depth * np.abs(away)).sum() + (away[1] - away[2]) ** 2
        )

    return cost


def test_it_beats_random_search_with_twice_the_trials():
    ours, theirs = [], []
    for seed in range(20):
        random = np.random.default_rng(seed)
        cost, search = landscape(random), Search(SPACE)
        points = [SPACE.default]
        while len(search.scores) < 30:
            for point in points:
                assert point not in search.scores
                search.scores[point] = None if cost(point) is None else cost(point) + random.normal(0, 0.015)
            points = search.propose(2)
        ours.append(cost(search.finalists(1)[0]))
        theirs.append(
            min(found for point in random.choice(search.points, 60) if (found := cost(point)) is not None)
        )
    assert np.mean(ours) < np.mean(theirs) / 2


def test_it_ends_when_all_are_tried():
    search = Search(Space("made", "up", False, SPACE.knobs[:1]))
    search.scores[(0,)] = None
    assert sorted(search.propose(5)) == [(1,), (2,)]


def verdicts(gains, noise):
    random = np.random.default_rng(0)
    times = random.normal(0, noise, (200, 3, 5, len(gains)))
    return np.mean([Verdict.of(old, control, new - gains).is_real for old, control, new in times])


def test_noise_is_no_gain():
    assert verdicts(np.zeros(6), 0.01) == 0
    assert verdicts(np.zeros(6), 0.1) < 0.03
    assert verdicts(np.full(6, 0.08), 0.02) > 0.95


def test_a_gain_may_not_slow_one_call_much():
    assert verdicts(np.array([0.3, 0.3, -0.15]), 0.01) == 0
    old = np.zeros((5, 3))
    assert Verdict.of(old, old, old + np.log([0.7, 0.7, 1.2])).objection == "one call takes 1.20x as long"


def test_the_search_prefers_a_smaller_gain_that_can_be_kept():
    assert score(np.log([0.9, 0.9, 1.02])) < score(np.log([0.7, 0.7, 1.25]))


def test_a_winner_is_confirmed_on_lengths_that_it_was_not_picked_on(tmp_path):
    workload = workload_of(
        SUITES["segment_reduce/wide"], Wishes(widths=(8, 40), lengths=tuple(range(1, 101))), tmp_path
    )
    searched, held_back = (calls[0]["inputs"]["x"] for calls in (workload.searched, workload.held_back))
    assert {call["inputs"]["x"]["shape"][1] for call in workload.searched} == {40}
    assert len(searched["lengths"]) == len(held_back["lengths"]) == 100
    assert set(searched["lengths"]).isdisjoint(held_back["lengths"])
