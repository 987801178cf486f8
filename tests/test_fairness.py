"""Small simulated classes sit every type. benchmarks/fairness.py runs the large ones."""

import pytest
from support.simulation import faults, oracle_names, oracle_of, simulate

from examgen.exam.catalogue import built_in_names

CASES = [
    pytest.param(name, case, id=f"{name}-{index}")
    for name in oracle_names()
    for index, case in enumerate(oracle_of(name).CASES)
]


def test_every_type_that_is_marked_by_machine_has_an_oracle():
    assert set(built_in_names()) - {"open"} <= set(oracle_names())


@pytest.mark.parametrize(("name", "case"), CASES)
def test_simulated_students_are_marked_fairly(name, case):
    tallies = simulate(name, case, students=12 if case else 40)
    assert tallies["honest"].total
    assert not (found := faults(tallies)), "\n".join(found)
