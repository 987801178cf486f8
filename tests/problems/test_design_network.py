import itertools

import pytest
from support.pinned import Pinned

from examgen.errors import InputError

BITS = [[0, 1], [0, 1]]
EDGES = [0, 1, 0, 0, 0, 1, 3, -1, -3]


def passes(sheet, weights):
    marks = sheet.mark(**{f"w_{n}": weight for n, weight in enumerate(weights)})
    return all(mark.verdict == "correct" for mark in marks)


@pytest.mark.parametrize("truth", list(itertools.product((0, 1), repeat=4)))
def test_every_truth_table_has_a_key_that_works(truth):
    sheet = Pinned("design-network", {"targets": list(truth)})
    assert len(sheet.parts) == (9 if truth in ((0, 1, 1, 0), (1, 0, 0, 1)) else 3)
    assert passes(sheet, sheet.answers(*sheet.parts))


def test_xor_takes_any_valid_weights_and_decides_ties_as_stated():
    sheet = Pinned("design-network", {"targets": [0, 1, 1, 0], "levels": BITS})
    assert passes(sheet, [0, 1, 1, -1, 1, 1, 0, 1, -2])
    assert passes(sheet, [0, 0.1, 0.2, -0.2, 0.1, 0.2, 0, 0.3, -0.3])
    assert not passes(sheet, [-1, 1, 1, -2, 1, 1, 0, 1, -2])
    assert not passes(sheet, [0] * 9)


@pytest.mark.parametrize("corners", [[[0, 0], [3, 0], [0, 1]], [[0, 1], [3, 0], [0, 0]]])
def test_a_region_is_judged_over_the_whole_plane(corners):
    sheet = Pinned("design-network", {"corners": corners})
    assert passes(sheet, sheet.answers(*sheet.parts))
    assert passes(sheet, [*EDGES, -2, 1, 1, 1])
    assert passes(sheet, [*EDGES[:6], -1, 0.3333, 1, -1, 1, 1, -1])
    assert not passes(sheet, [*EDGES, -1.5, 1, 1, 1])
    assert not passes(sheet, [*EDGES, -1.5, 1, 1, 0])
    assert not passes(sheet, [*EDGES[:6], 3.1, -1, -3, -2, 1, 1, 1])
    assert not passes(sheet, [0] * 9 + [1, 0, 0, 0])


@pytest.mark.parametrize(
    "given",
    [
        {"corners": [[0, 0], [1, 1], [2, 2]]},
        {"levels": [[1, 0], [0, 1]]},
        {"targets": [0, 2, 1, 0]},
    ],
)
def test_impossible_tasks_are_refused(given):
    with pytest.raises(InputError, match=f"given.{next(iter(given))}"):
        Pinned("design-network", given)
