"""Bugs of the made-up library `shop` that nobody has fixed, and their diagnosis."""

from tests.stub_lab import triage

SORTS_IN_PLACE = """\
def lowest(prices, count=1):
    prices = prices[:]
    prices.sort()
    return prices[:count]
"""
NO_SORT = "AttributeError: 'tuple' object has no attribute 'sort'"


def post(code, shown, wish=""):
    return f"```python\nimport shop\n{code}\n```\n\nI get:\n\n```\n{shown}\n```\n\n{wish}"


def diagnosed(history, *parts, **options):
    """`history` is a lab, the releases that change, or the source of all releases."""
    history = {"1.0": history} if isinstance(history, str) else history
    return triage(history, post(*parts), diagnosing=True, **options)


def verified(result, source):
    fixes = result.evidence.fixes
    return [fix for fix in fixes if fix.verified and fix.suggestion.source == source]


def conditions(result):
    return [each.says for each in result.evidence.diagnosis.conditions if not each.keeps_meaning]


def places(result):
    return [each.function for each in result.evidence.diagnosis.suspects]
