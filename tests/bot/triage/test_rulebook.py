import re
from pathlib import Path

import pytest
import yaml

from bot.triage.rulebook import load_rulebook
from classifiers.reading.report import read_report
from classifiers.reading.suggestion import Rewrite
from classifiers.reading.tracebacks import failure_from
from classifiers.signatures.patterns import rewritten
from classifiers.signatures.rule import Rule
from tests.classifiers.reading.threads import thread

RULE = {"id": "stiff", "title": "Stiff", "explanation": "Dry.", "advice": "Oil.", "errors": "stiff"}
LEAKED = "TypeError: <tf.Tensor 'a:0'> is out of scope and cannot be used here."
OLD_LEAKED = 'TypeError: An op outside of the function building code is being passed a "Graph" one.'


def rulebook(*rules):
    return load_rulebook({"own.yaml": yaml.safe_dump(list(rules))})


def match(body, *comments, rules=(), package="tensorflow", title="Trouble"):
    issue = thread(body, *comments, title=title)
    return rulebook(*rules).match(issue, read_report(issue, package))


def traced(code, error):
    return (
        f'Traceback (most recent call last):\n  File "pad.py", line 7, in pad\n    {code}\n{error}'
    )


def test_a_match_points_at_the_reporters_line_and_rewrites_it():
    known = match(traced("mask = K.ones(K.shape(x))", OLD_LEAKED))
    assert (known.id, known.frame.path) == ("backend-variable-of-dynamic-shape", "pad.py")
    assert known.rewritten_line == "mask = tf.ones(K.shape(x))"
    assert "tf.zeros(" in known.example.fixed_code


def test_the_example_prefers_versions_that_word_the_error_as_reported():
    old, new = (match(traced("K.ones(K.shape(x))", error)) for error in (OLD_LEAKED, LEAKED))
    assert old.example.versions[0] == "2.4.1"
    assert new.example.versions.index("2.10.1") < new.example.versions.index("2.4.1")


def test_evidence_tells_the_causes_of_one_message_apart():
    kept = "if self.mean is None:\n    self.mean = tf.reduce_mean(x)\n"
    appended = "rows.append(x)\nFuncGraph(name=while_body_7)\n"
    assert match(kept + LEAKED).id == "tensor-kept-between-traces"
    assert match(appended + LEAKED).id == "list-appended-in-graph-loop"
    assert match(LEAKED) is None
    assert match(kept + appended + LEAKED) is None
    assert match(kept + traced("K.ones(K.shape(x))", LEAKED)).id.startswith("backend-variable")


def test_other_peoples_evidence_counts_only_without_the_reporters_stack():
    comment = ("bob", "Mine came from K.zeros(K.shape(x))")
    assert match(LEAKED, comment).id == "backend-variable-of-dynamic-shape"
    assert match(traced("return x + y", LEAKED), comment) is None


def test_a_mistake_inside_the_library_is_not_blamed_on_the_reporter():
    error = "TypeError: using a `tf.Tensor` as a Python `bool` is not allowed"
    assert match(traced("if total > 0:", error)).id == "tensor-used-as-bool"
    assert match("if total > 0:\n" + traced("model.fit(x)", error)) is None


def test_a_rule_stays_out_of_versions_and_packages_that_it_is_not_about():
    error = "AttributeError: 'Oven' object has no attribute 'fit_generator'"
    assert match(f"tensorflow 2.17.0\n{error}").id == "fit-generator-removed"
    assert match(f"tensorflow 2.4.0\n{error}") is None
    assert match(error, package="dials") is None


DLL = "import _pywrap_tensorflow_internal\nImportError: DLL load failed: "
NO_CONVOLUTION = "UnknownError: Failed to get convolution algorithm."
DIES = "$ python -c 'import tensorflow'\nIllegal instruction (core dumped)"
UNRUNNABLE = {
    "windows-runtime-missing": DLL + "The specified module could not be found.",
    "windows-dll-initialization": DLL
    + "A dynamic link library (DLL) initialization routine failed",
    "processor-lacks-avx": DIES,
    "avx2-in-tensorflow-2-4-0": f"tensorflow 2.4.0\n{DIES}",
    "no-wheel-for-this-python": "ERROR: No matching distribution found for tensorflow==2.9",
    "tensorflow-not-installed": "ModuleNotFoundError: No module named 'tensorflow'",
    "system-library-too-old": "ImportError: libm.so.6: version `GLIBC_2.29' not found",
    "custom-op-built-for-another-release": "load_op_library(path)\n"
    "NotFoundError: ops.so: undefined symbol: _ZN10tensorflow8OpKernel",
    "cuda-library-not-found": "Could not load library cudnn_ops_infer64_8.dll. Error code 126",
    "cudnn-failed-to-start": NO_CONVOLUTION,
    "cudnn-version-mismatch": "Loaded runtime CuDNN library: 8.0.5 but source was compiled with: "
    f"8.1.0.\n{NO_CONVOLUTION}",
    "cublas-failed-to-start": "failed to create cublas handle\n"
    "InternalError: Blas GEMM launch failed",
    "gpu-out-of-memory": "ResourceExhaustedError: OOM when allocating tensor [9] on GPU:0",
    "driver-too-old": "InternalError: CUDA driver version is insufficient for CUDA runtime version",
    "gpu-architecture-not-in-build": "InternalError: device kernel image is invalid",
    "libdevice-not-found": "InternalError: libdevice not found at ./libdevice.10.bc",
    "tflite-flex-delegate-missing": "ERROR: Regular TensorFlow ops are not supported by this "
    "interpreter.",
    "tf-contrib-removed": "ModuleNotFoundError: No module named 'tensorflow.contrib'",
    "estimator-removed": "AttributeError: module 'tensorflow' has no attribute 'estimator'",
    "gast-0-3-with-old-tensorflow": "AssertionError: Bad argument number for Name: 3, expecting 4",
    "keras-newer-than-tensorflow": "ImportError: Keras requires TensorFlow 2.2 or higher.",
}


@pytest.mark.parametrize("rule", [r for r in rulebook().rules if not r.example], ids=lambda r: r.id)
def test_each_rule_that_cannot_be_run_knows_its_error(rule):
    assert match(UNRUNNABLE[rule.id]).id == rule.id


def test_shipped_rules_are_many_and_distinct():
    ids = [rule.id for rule in rulebook().rules]
    assert len(ids) == len(set(ids)) >= 40


def test_a_wording_with_several_causes_is_covered_but_proves_no_duplicate():
    leaked = failure_from("TypeError", LEAKED)
    single = failure_from("ValueError", "Data cardinality is ambiguous")
    unknown = failure_from("ValueError", "the dial is stiff")
    assert [rulebook().covers(f) for f in (leaked, single, unknown)] == [True, True, False]
    assert [rulebook().has_several_causes(f) for f in (leaked, single)] == [True, False]


def test_own_rules_come_first_and_replace_shipped_ones():
    error = "ValueError: Data cardinality is ambiguous"
    assert match(error, rules=[{**RULE, "errors": "cardinality"}]).id == "stiff"
    assert match(error, rules=[{**RULE, "id": "unequal-sample-counts"}]) is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"advice": None}, "`advice`: is required"),
        ({"advise": "x"}, "`advise`: is not a key of a rule"),
        ({"errors": "("}, "`errors.0.pattern`: not a regular expression"),
        ({"errors": ".*"}, "matches every report"),
        ({"errors": None}, "needs `errors` or `output`"),
        ({"evidence": "(a{999}){999}"}, "`evidence.0`: its counted repeats are too large"),
        ({"evidence": "a(?R)"}, "recursive patterns are not supported"),
        ({"evidence": "a" * 1001}, "longer than the limit"),
        ({"applies_to": {"dials": "new"}}, "`applies_to.dials`: Invalid specifier"),
        (
            {"example": {"package": "a", "versions": [2.1], "code": "1"}},
            "put the version in quotes",
        ),
        ({"example": {"package": "a", "versions": "1", "code": "1 +"}}, "not valid Python"),
        ({"example": {"package": "a", "versions": "1", "code": "1"}}, "needs a `fix`"),
        ({"fix": {"requirements": "a @ https://example.org/a.whl"}}, "not an address"),
    ],
)
def test_a_mistake_names_its_file_and_key_and_costs_no_other_rule(change, message):
    book = rulebook({**RULE, **change}, {**RULE, "id": "sound"})
    assert book.errors[0].startswith("own.yaml: rule stiff: ")
    assert message in book.errors[0]
    assert [rule.id for rule in book.own] == ["sound"]


def test_bad_files_repeated_ids_and_too_many_rules_are_reported():
    many = yaml.safe_dump([{**RULE, "id": f"r{n}"} for n in range(201)])
    same = yaml.safe_dump(RULE)
    files = {"a.yaml": same, "b.yaml": same, "c.yaml": "id: [", "d.yaml": many, "e.yaml": "text"}
    book = load_rulebook(files)
    assert [error[:6] for error in book.errors] == ["b.yaml", "c.yaml", "d.yaml", "e.yaml"]
    assert len(book.own) == 1


def test_a_pattern_that_never_ends_is_switched_off_and_reported():
    slow = {**RULE, "id": "slow", "errors": r"(a|aa)+$(?<!a)"}
    known = match(f"ValueError: stiff {'a' * 200}", rules=[slow, RULE])
    assert known.id == "stiff"
    assert rulebook(slow, RULE).errors == (
        "rule slow: a pattern took too long, so the rule is off",
    )


@pytest.mark.parametrize("rewrite", [Rewrite("a", r"\9"), Rewrite("", "x" * 500)])
def test_a_broken_or_swelling_rewrite_changes_nothing(rewrite):
    assert rewritten("a" * 99, [rewrite]) == "a" * 99


GUIDE = (Path(__file__).parents[3] / "docs/rules.md").read_text(encoding="utf-8")


def test_the_guide_documents_every_key_and_its_rule_is_well_formed():
    assert [key for key in Rule.model_fields if not re.search(rf"`{key}[`.]", GUIDE)] == []
    book = load_rulebook({"guide.yaml": re.search(r"```yaml\n(.*?)```", GUIDE, re.S)[1]})
    assert (book.errors, len(book.own)) == ((), 1)
