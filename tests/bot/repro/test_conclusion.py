"""What is concluded from runs on several releases, and what each reader of that says."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.config import Config, Labels, VerdictLabels
from bot.history.sweep_outcome import outcome_of
from bot.triage.compose import compose
from bot.triage.contract import triage_to_json
from bot.triage.next_action import next_action
from tests.bot.repro.verdicts.traces import fence
from tests.stub_lab import StubLab, releases, triage


def total(body):
    return f"def total(prices):\n    {body}\n"


RIGHT, WRONG, OTHER = (total(f"return [{value}, 'EUR']") for value in ("sum(prices)", -1, -9))
CRASH = total("raise ValueError('the till is closed for today')")
OTHER_CRASH = total("return prices['net']")
CODE = fence("import shop\nprint(shop.total([3, 4]))", "python")
GIVES = f"{CODE}I get:" + fence("[-1, 'EUR']")
WISH = "I expected `[7, 'EUR']`."
RAISES = CODE + fence("ValueError: the till is closed for today")


def answer(result):
    return result.comment.partition("<details")[0]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(["present", "fixed", "changed", "unknown"]), max_size=12),
    st.lists(st.sampled_from(["present", "fixed", "changed", "unknown"]), max_size=12),
    st.sampled_from([(GIVES + WISH, WRONG, OTHER), (RAISES, CRASH, OTHER_CRASH)]),
    st.sampled_from([None, ""]),  # it can't be installed, or lacks the function
)
def test_every_boundary_that_is_claimed_is_one(earlier, later, report, unknown):
    body, present, changed = report
    truth = {f"1.{n}": status for n, status in enumerate([*earlier, "present", *later])}
    sources = {"present": present, "fixed": RIGHT, "changed": changed, "unknown": unknown}
    lab, order = StubLab({v: sources[status] for v, status in truth.items()}), list(truth)
    result = triage(lab, body, reported=order[len(earlier)])
    found = result.evidence

    def before(version):
        assert {version, order[order.index(version) - 1]} <= set(lab.ran)
        return truth[order[order.index(version) - 1]]

    assert found.status == truth[order[-1]]
    if found.fixed_in:
        assert found.status == truth[found.fixed_in] == "fixed"
        assert before(found.fixed_in) in ("present", "changed")
    if found.broke_in:
        assert truth[found.broke_in] in ("present", "changed") and before(found.broke_in) == "fixed"
    for change in (each for each in found.changes if each.version):
        assert truth[change.version] != "unknown" != before(change.version) != truth[change.version]
    for version in filter(None, (found.last_reproducing, found.first_reproducing)):
        assert truth[version] == "present"
    for span in (each for each in found.ranges if each.of != "change"):
        assert truth[span.until if span.of == "fix" else span.after] == "fixed"
    assert ("Fixed" in answer(result)) <= (found.status == "fixed")
    assert ("regression" in answer(result)) == bool(found.broke_in)


@given(st.integers(1, 59), st.integers(61, 119))
def test_a_clean_history_gives_both_boundaries_in_few_runs(broke, fixed):
    lab = StubLab(releases({"1.0": RIGHT, f"1.{broke}": CRASH, f"1.{fixed}": RIGHT}, 120))
    found = triage(lab, RAISES, reported="1.60").evidence
    assert (found.broke_in, found.fixed_in) == (f"1.{broke}", f"1.{fixed}")
    assert len(set(lab.ran)) <= 27


def test_another_wrong_result_is_called_fixed_nowhere():
    result = triage({"1.0": WRONG, "1.8": OTHER}, GIVES + WISH)
    labels = Labels(verdicts=VerdictLabels(fixed_in_newest="fixed"))
    labelled = compose(replace(result.assessment, config=Config(labels=labels)), result.evidence)
    repro = triage_to_json(result)["repro"]
    assert (repro["status"], repro["latest"], repro["fixed_in"]) == (
        "changed",
        "not_reproduced",
        None,
    )
    assert (repro["changes"][0]["after"], repro["changes"][0]["version"]) == ("[-9, 'EUR']", "1.8")
    assert not labelled.labels and not result.evidence.fixes
    assert (next_action(result)[0], outcome_of(result.evidence)[:2]) == (
        "unsure",
        ("unknown", "changed"),
    )
    assert "# 1.9: [-9, 'EUR']" in answer(result) and "ixed" not in answer(result)


def test_a_change_on_the_way_to_the_fix_is_not_the_fix():
    result = triage({"1.0": WRONG, "1.7": OTHER, "1.9": RIGHT}, GIVES + WISH)
    assert "**Fixed in 1.9**: 1.8 fails in another way" in answer(result)


@pytest.mark.parametrize(("wish", "broke_in"), [(WISH, None), ("", "1.4")])
def test_a_release_that_silently_gave_a_wrong_value_did_not_work(wish, broke_in):
    assert triage({"1.0": OTHER, "1.4": CRASH}, RAISES + wish).evidence.broke_in == broke_in


def test_a_failure_that_began_as_another_is_dated_by_its_beginning():
    result = triage({"1.0": RIGHT, "1.2": OTHER_CRASH, "1.4": CRASH}, RAISES)
    assert "1.1 passes, and it first fails, with another error, at 1.2" in answer(result)


def test_the_search_goes_back_to_the_first_release_that_can_run_it():
    lab = StubLab(releases({"1.0": "", "1.20": RIGHT, "1.21": CRASH}, 60))
    assert triage(lab, RAISES, reported="1.59").evidence.broke_in == "1.21"
    assert "as far back as 1.2." in answer(triage({"1.0": "", "1.2": CRASH}, RAISES))


def test_a_release_that_cannot_be_built_leaves_a_range_and_no_boundary():
    lab = StubLab(releases({"1.0": CRASH, "1.8": RIGHT}) | {"1.7": None})
    result = triage(lab, RAISES)
    assert result.evidence.fixed_in is None
    assert "The fix lies between 1.6 and 1.8" in answer(result)


def test_what_the_release_that_is_said_to_work_gives_is_the_expected_result():
    found = triage(
        {"1.0": RIGHT, "1.3": WRONG, "1.8": RIGHT}, GIVES + "It worked in shop 1.1."
    ).evidence
    assert (found.broke_in, found.fixed_in) == ("1.3", "1.8")


@pytest.mark.parametrize(
    "code",
    [
        "import shop\nif not hasattr(shop, 'total'):\n    raise SystemExit\nshop.total([])",
        "import shop\ndef main():\n    if hasattr(shop, 'total'):\n        shop.total([])\nmain()",
    ],
)
def test_a_script_that_no_longer_comes_to_the_failing_line_shows_nothing(code):
    body = fence(code) + fence("ValueError: the till is closed for today")
    found = triage({"1.0": CRASH, "1.8": ""}, body).evidence
    assert (found.status, found.fixed_in) == ("unknown", None)


def test_a_caught_error_that_becomes_another_is_not_gone():
    code = "import shop\ntry:\n    shop.total([])\nexcept Exception as error:\n    print(error)"
    body = fence(code) + fence("ValueError: the till is closed for today")
    assert triage({"1.0": CRASH, "1.8": OTHER_CRASH}, body).evidence.status == "unknown"


@pytest.mark.parametrize(
    ("title", "newest", "status"),
    [
        ("total is off: a rounding error", CRASH, "changed"),
        ("total should raise a ValueError", CRASH, "fixed"),
        ("total should raise a KeyError", CRASH, "changed"),
        ("total does not raise for a closed till", CRASH, "fixed"),
        ("total does not raise for a closed till", total("return 1 / 0"), "changed"),
        ("The speed of the total is off", WRONG, "present"),
    ],
)
def test_an_error_cures_a_wrong_result_only_if_it_was_asked_for(title, newest, status):
    assert triage({"1.0": WRONG, "1.9": newest}, GIVES, title=title).evidence.status == status


def test_a_pass_that_comes_from_the_reporters_pins_dates_nothing():
    picky = total("if 'numpy' in INSTALLED: raise ValueError('the till is closed for today')")
    result = triage({"1.0": picky}, f"{RAISES}numpy==1.26.4")
    assert (result.evidence.standing, result.evidence.fixed_in) == ("pins", None)


def test_a_reproduction_shows_the_statement_and_what_it_gave():
    assert "`print(shop.total([3, 4]))` gives `[-1, 'EUR']`." in answer(
        triage({"1.0": WRONG}, GIVES)
    )
    nested = fence("import shop\ndef main():\n    shop.total([])\nmain()")
    result = triage({"1.0": CRASH}, nested + fence("ValueError: the till is closed for today"))
    assert "`shop.total([])` raises `ValueError: the till is closed for today`." in answer(result)


@pytest.mark.parametrize(
    ("call", "verified"),
    [("shop.total([30, 4])", False), ("shop.total([4])", False), ("shop.total((3, 4))", True)],
)
def test_other_input_is_no_workaround(call, verified):
    picky = total("if prices == [3, 4]: raise ValueError('the till is closed for today')")
    advice = "Try this:" + fence(f"print({call})", "python")
    assert triage({"1.0": picky}, RAISES, advice).evidence.fixes[0].verified is verified


def test_a_statement_that_never_enters_the_library_is_no_symptom():
    code = "import shop, yaml\nshop.total([1])\nyaml.safe_load('due: 2021-02-30')"
    found = triage({"1.0": RIGHT}, fence(code) + fence("ValueError: day is out of range for month"))
    assert (found.evidence.code, found.comment) == ("elsewhere", None)


@pytest.mark.parametrize(
    "said", ["total raises no error on GPU", "GPU only: the CPU raises, as it should"]
)
def test_an_error_that_is_missing_on_a_gpu_is_not_reproduced_on_a_cpu(said):
    assert triage({"1.0": CRASH}, RAISES, title=said).evidence.obstacle == "accelerator"


@pytest.mark.parametrize("source", [RIGHT, OTHER_CRASH])
@pytest.mark.parametrize(
    "body",
    [
        f"{RAISES}I start it with `python -W error till.py`.",
        f"{RAISES}Python version: 3.8.10",
        fence("import shop\nprint(shop.total([3, 4]))  # put your prices here")
        + fence("ValueError: the till is closed for today"),
        "Run this:\n\n    import shop\n    note = '''a\n    b'''\n    print(shop.total([3, 4]))\n"
        + fence("ValueError: the till is closed for today"),
    ],
)
def test_nothing_is_held_against_a_report_whose_own_code_did_not_run(body, source):
    assert triage({"1.0": source}, RAISES).comment
    assert triage({"1.0": source}, body).comment is None
