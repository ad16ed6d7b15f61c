from hypothesis import given
from hypothesis import strategies as st

from bot.repro.search import boundary

PLACES = st.sets(st.integers(1, 60), max_size=12)


def search(last, change, broken=(), **options):
    asked = []

    def status_at(place):
        asked.append(place)
        return "unknown" if place in broken else "fixed" if place >= change else "present"

    return boundary(last, status_at, ("fixed",), **options), asked


@given(st.integers(1, 60), PLACES, PLACES, PLACES)
def test_the_change_is_always_between_two_tested_places(change, broken, likely, steps):
    (low, high), asked = search(61, change, broken, likely=[likely], steps=sorted(steps))
    assert low < change <= high
    assert not {low, high} & broken
    assert len(asked) == len(set(asked))
    assert broken or high - low == 1


def test_a_run_of_broken_builds_leaves_exactly_that_run():
    assert search(1000, 502, range(500, 504))[0] == (499, 504)


def test_a_right_hint_takes_a_few_runs():
    found, asked = search(1000, 700, likely=[{90, 700, 910}])
    assert found == (699, 700) and len(asked) <= 3


def test_an_open_end_is_where_the_builds_stop_giving_answers():
    found, asked = search(1000, 1000, range(40, 1000), steps=(1, 4, 16, 64, 256), open_ended=True)
    assert found == (39, 40) and len(asked) <= 11
