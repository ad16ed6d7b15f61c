from dataclasses import replace

import pytest

from bot.diagnosis.functions import Sources
from bot.diagnosis.stage import diagnose, why_not_diagnosed
from bot.triage.contract import triage_to_json
from tests.bot.diagnosis.reports import NO_SORT, SORTS_IN_PLACE, diagnosed, places, post, verified
from tests.stub_lab import StubLab, releases, triage

POSTAGE = """\
def _postage(country):
    postage_by_country = {"fr": 7, "de": 5}
    return postage_by_country.get(country.title(), 0)


def _shown(amount):
    return f"{amount} coins"


def cancel(amount, country):
    return _shown(-amount)


class Till:
    def bill(self, amount, country):
        return _shown(amount + _postage(country))
"""
BILL = "print(shop.Till().bill(50, 'fr'))", "50 coins", "I expected `57 coins`."
LOWEST = "print(shop.lowest((7, 2, 9), count=2))", NO_SORT


def test_a_wrong_result_is_traced_to_what_ran_and_reads_like_the_report():
    result = diagnosed(POSTAGE, *BILL, title="The postage of the country is left out")
    assert "_postage" in places(result)[:2]
    assert "cancel" not in places(result)
    assert "<summary>For maintainers: where to look</summary>" in result.comment
    assert "My guess at the place" in result.comment


def test_an_error_is_traced_to_its_line():
    first = triage_to_json(diagnosed(SORTS_IN_PLACE, *LOWEST))["repro"]["suspects"][0]
    assert (first["file"], first["function"], first["line"]) == ("shop.py", "lowest", 3)
    assert first["why"].startswith("it raised the error")


def test_a_bug_that_a_release_has_fixed_gets_no_guess_in_the_comment():
    right = "def lowest(prices, count=1):\n    return sorted(prices)[:count]\n"
    result = diagnosed({"1.0": SORTS_IN_PLACE, "1.7": right}, *LOWEST)
    assert places(result) == ["lowest"]
    assert "My guess" not in result.comment


def test_a_compiled_failure_gives_its_operation_and_line():
    said = "kernels/shelf_op.cc:88 the shelf is too narrow for this box [Op:Shelve]"
    source = f"def shelve(box):\n    raise RuntimeError({said!r})\n"
    first = diagnosed(
        source, "shop.shelve(3)", f"RuntimeError: {said}"
    ).evidence.diagnosis.suspects[0]
    assert (first.file, first.function, first.line) == ("kernels/shelf_op.cc", "Shelve", 88)


@pytest.mark.parametrize("doubt", [{"flaky": (3, 5)}, {"stand_in": "made-up prices"}])
def test_a_doubtful_failure_gets_no_workaround(doubt):
    lab = StubLab(releases({"1.0": SORTS_IN_PLACE}))
    first = triage(lab, post(*LOWEST))
    evidence = diagnose(first.assessment.request, replace(first.evidence, **doubt), lab)
    assert not verified(replace(first, evidence=evidence), "search")
    assert bool(why_not_diagnosed(evidence)) == ("flaky" in doubt)


def test_a_failure_that_does_not_come_again_leaves_a_note():
    first = triage({"1.0": SORTS_IN_PLACE}, post(*LOWEST))
    mended = StubLab(releases({"1.0": "def lowest(prices, count):\n    return []\n"}))
    evidence = diagnose(first.assessment.request, first.evidence, mended)
    assert "did not fail in the same way" in evidence.diagnosis.note
    assert replace(evidence, diagnosis=None) == first.evidence


def test_an_inner_function_belongs_to_the_one_around_it(tmp_path):
    (tmp_path / "a.py").write_text(
        'class A:\n    def f(\n        self,\n    ):\n        """Text\nat the margin."""\n'
        "        def g():\n            pass\n\n\ndef h():\n    pass\n"
    )
    found = Sources(tmp_path).functions("a.py")
    assert [(f.name, f.line, f.last_line) for f in found] == [("A.f", 2, 8), ("h", 11, 12)]


def test_an_inner_function_that_raised_is_named():
    source = "def lowest(prices, count):\n    def tidy():\n        prices.sort()\n    tidy()\n"
    assert places(diagnosed(source, *LOWEST)) == ["lowest.tidy"]


def test_the_source_of_a_compiled_module_is_searched():
    lab = StubLab()
    front = "def bill(amount, country):\n    return f'{amount} coins'\n"
    files = {"shop/__init__.py": front, "shop/post.py": POSTAGE, "shop/post.cpython-311.so": ""}
    lab.publish("shop", "1.5", "2024-01-01", files=files)
    result = diagnosed(lab, "print(shop.bill(50, 'fr'))", *BILL[1:], title="No postage by country")
    assert "_postage" in places(result)
