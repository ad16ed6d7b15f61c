import pytest

from bot.repro.runs import Limits
from bot.repro.sandbox import meter


@pytest.fixture
def readings(monkeypatch, tmp_path):
    """Feeds a meter one second at a time, in which a thread ran and waited as given."""
    clock = [0.0]
    (tmp_path / "task/7").mkdir(parents=True)
    monkeypatch.setattr(meter, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    monkeypatch.setattr(meter.Meter, "_processes", lambda _: [tmp_path])

    def until_limit(ran, waited):
        watching = meter.Meter(0, Limits(seconds=10))
        while True:
            clock[0] += 1
            totals = (int(share * clock[0] * 1e9) for share in (ran, waited))
            (tmp_path / "task/7/schedstat").write_text("{} {} 1".format(*totals))
            if limit := watching.sample():
                return clock[0], limit, watching.out_of_time

    return until_limit


@pytest.mark.parametrize(("ran", "waited"), [(1, 0), (0, 0), (1.5, 0.9)])
def test_running_sleeping_and_competing_with_itself_are_charged(readings, ran, waited):
    assert readings(ran, waited) == (10, "10 seconds", True)


def test_waiting_for_a_busy_machine_is_not_charged(readings):
    assert readings(0.25, 0.75) == (37, "10 seconds", True)


def test_a_starved_script_is_stopped_but_not_called_a_hang(readings):
    assert readings(0.01, 0.99) == (61, "60 seconds on a machine too busy to run it", False)
