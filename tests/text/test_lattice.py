from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wrapind.text.evidence import Evidence
from wrapind.text.lattice import Chain, Lattice, viterbi
from wrapind.text.spans import Spans
from wrapind.text.taggers.constraints import broken, constrained_path
from wrapind.text.taggers.crf import Likelihood
from wrapind.text.taggers.linear import minimize
from wrapind.text.taggers.scheme import TagScheme
from wrapind.text.taggers.segments import LONGEST

close = partial(pytest.approx, rel=1e-4, abs=1e-5)  # the lattice works in single precision
seeds = st.integers(0, 2**32 - 1)
seeded = settings(max_examples=25, deadline=None, derandomize=True)


def all_paths(emissions, chain):
    """Every path, and its score."""
    paths = np.array(list(product(range(emissions.shape[1]), repeat=len(emissions))))
    scores = chain.start[paths[:, 0]] + chain.end[paths[:, -1]]
    scores += emissions[np.arange(len(emissions)), paths].sum(axis=1)
    scores += chain.transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    return paths[np.isfinite(scores)], scores[np.isfinite(scores)]


def tag_chain(scheme, random):
    moves = np.where(scheme.allowed, random.normal(size=scheme.allowed.shape), -np.inf)
    return Chain(moves[0], moves, np.where(scheme.may_end, 0, -np.inf))


def test_the_viterbi_example():
    chain = Chain(np.array([1.0, 0]), np.array([[0.0, 1], [-1, 1]]), np.zeros(2))
    path, score = viterbi(np.array([[3.0, 1], [0, 2]]), np.array([2]), chain)
    assert (path.tolist(), score.tolist()) == ([0, 1], [7])


def test_the_hmm_example():
    with np.errstate(divide="ignore"):
        moves = np.log([[0.2, 0.5, 0.3], [0.2, 0.4, 0.4], [0.1, 0.4, 0.1]])
        chain = Chain(np.log([0.6, 0.3, 0.1]), moves, np.log([0, 0, 0.4]))
        emissions = np.log([[0.7, 0.2, 0], [0.3, 0.8, 0], [0, 0, 1]])

    def before_emission(step):
        silent = np.vstack([emissions[: step - 1], np.zeros(3)])
        posterior = Lattice(chain._replace(end=np.zeros(3))).posterior(silent, np.array([step]))
        return posterior.marginals[-1] * np.exp(posterior.log_partition)

    assert before_emission(2) == close([0.096, 0.234, 0.15])
    assert before_emission(3)[[0, 2]] == close([0.0432, 0.08352])
    assert np.exp(Lattice(chain).posterior(emissions, np.array([3])).log_partition) == close(0.033408)


@seeded
@given(seeds, st.lists(st.integers(0, 5), min_size=1, max_size=4).filter(any), st.integers(1, 6))
def test_a_batch_agrees_with_enumeration(seed, lengths, states):
    random = np.random.default_rng(seed)
    chain = Chain(*(random.normal(size=shape) for shape in (states, (states, states), states)))
    chain.transitions[:, 1:][random.random((states, states - 1)) < 0.3] = -np.inf
    emissions = 3 * random.normal(size=(sum(lengths), states))
    total, marginals, moves, best_paths, best_scores = 0, [], np.zeros((states, states)), [], []
    for own in filter(len, np.split(emissions, np.cumsum(lengths))):
        paths, scores = all_paths(own, chain)
        total += np.logaddexp.reduce(scores)
        chances = np.exp(scores - np.logaddexp.reduce(scores))
        marginals += [np.bincount(column, chances, states) for column in paths.T]
        np.add.at(moves, (paths[:, :-1], paths[:, 1:]), chances[:, None])
        best_paths += paths[scores.argmax()].tolist()
        best_scores.append(scores.max())

    posterior = Lattice(chain).posterior(emissions, np.array(lengths))
    path, scores = viterbi(emissions, np.array(lengths), chain)
    assert posterior.log_partition == close(total)
    assert posterior.marginals == close(np.array(marginals))
    assert posterior.expected_counts.transitions == close(moves)
    assert (path.tolist(), scores.tolist()) == (best_paths, close(best_scores))


@seeded
@given(seeds, st.integers(1, 4), st.integers(1, 2))
def test_a_span_has_the_probability_of_the_paths_through_it(seed, length, counted):
    random, scheme = np.random.default_rng(seed), TagScheme(2, counted)
    chain, emissions = tag_chain(scheme, random), random.normal(size=(length, scheme.size))
    paths, scores = all_paths(emissions, chain)
    expected = {}
    for path, chance in zip(paths, np.exp(scores - np.logaddexp.reduce(scores))):
        for *span, _ in scheme.states.spans_of(path).rows():
            expected[*span] = expected.get((*span,), 0) + chance
    found = Lattice(chain, scheme.states).plausible_spans(emissions, np.array([length]))
    likely = {span: chance for span, chance in expected.items() if chance > 0.03}
    assert {row[:3]: row[3] for row in found.rows()} == close(likely)


@seeded
@given(seeds, st.sampled_from([([0], []), ([], [1]), ([0], [1]), ([], [0, 1])]))
def test_constrained_decoding_finds_the_best_path_that_keeps_the_rules(seed, constraints):
    random, scheme = np.random.default_rng(seed), TagScheme(2)
    chain, emissions = tag_chain(scheme, random), 2 * random.normal(size=(4, scheme.size))
    paths, scores = all_paths(emissions, chain)
    best = next(
        p for p in paths[np.argsort(-scores)] if not broken(scheme.states.spans_of(p).field, *constraints)
    )
    assert constrained_path(emissions, chain, scheme.states, *constraints).tolist() == best.tolist()


def test_constraints_that_cannot_be_kept_still_give_a_path():
    scheme = TagScheme(2)
    chain = tag_chain(scheme, np.random.default_rng(0))
    path = constrained_path(np.zeros((1, scheme.size)), chain, scheme.states, [], [0, 1])
    assert len(scheme.states.spans_of(path).first) == 1


@seeded
@given(seeds, st.booleans())
def test_the_crf_gradient_agrees_with_finite_differences(seed, is_semi):
    random = np.random.default_rng(seed)
    sequences = [[(f"w{random.integers(5)}", f"s{random.integers(2)}") for _ in range(n)] for n in (5, 1, 3)]
    segments = Evidence.of_strings([[(f"v{random.integers(4)}",) for _ in range(9 * LONGEST)]], 0)
    truth = Spans.of([(0, 3, 0), (3, 4, 1), (5, 6, 1)])
    likelihood = Likelihood(Evidence.of_strings(sequences, 1), truth, 2, segments if is_semi else None)
    point, direction = 0.3 * random.normal(size=(2, len(likelihood.counts))).astype(np.float32)
    ahead, behind = (likelihood(point + step * direction)[0] for step in (0.01, -0.01))
    loss, gradient = likelihood(point)
    assert loss > 0
    assert gradient @ direction == pytest.approx((ahead - behind) / 0.02, rel=0.01, abs=0.01)


def test_lbfgs_solves_ridge_regression():
    random = np.random.default_rng(0)
    inputs, wanted = random.normal(size=(30, 8)) * np.arange(1, 9), random.normal(size=30)

    def objective(point):
        errors = inputs @ point - wanted
        return errors @ errors / 2, errors @ inputs

    exact = np.linalg.solve(inputs.T @ inputs + 2 * np.eye(8), wanted @ inputs)
    assert minimize(objective, np.ones(8), 2.0, 200, tolerance=1e-10) == pytest.approx(exact, abs=1e-3)
