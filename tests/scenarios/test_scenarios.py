import pytest
import scenario


@pytest.mark.parametrize("seed", range(1, 41))
def test_every_example_is_accounted_for(seed):
    scenario.play(seed)
