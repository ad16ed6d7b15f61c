"""Gives stored evidence the fields that its version did not record."""

import ast
import re

from bot.store.migrations.four_answers import Json

# Version 0.1.0 stored a reason's words, and no code.
_CODES = {
    ("reproduced", "it failed with the reported error"): "error",
    ("reproduced", "it gave the reported warning"): "warning",
    ("reproduced", "it printed the reported output"): "result",
    ("reproduced", "it had not finished"): "hang",
    ("not_reproduced", "it ran to the end without an error"): "no_error",
    ("not_reproduced", "it ran to the end without the warning"): "no_warning",
    ("not_reproduced", "it did not print the reported output"): "other_result",
    ("different_error", "it failed in a way"): "other_error",
    ("different_error", "it exited"): "exited",
}
_METADATA = re.compile(r"(?m)^# /// script\n(#.*\n)*?# ///\n")
_TOKEN = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?(?!\w)|\w+|[^\s,'\"]")
_PRESENTATION = re.compile(r" at 0x[0-9a-fA-F]+|\bid=\d+,?|\bnp\.\w+\(([^()]*)\)")
_ABOUT_LAYOUT = re.compile(r"(?i)\b(mis)?(align|cent(er|re)|indent|spac(e|ing)|padd|whitespace)")


def complete(evidence: Json, request: Json) -> None:
    """Adds reason codes, the symptom and what each run gave. `request` is the one that was run."""
    script = _METADATA.sub("", evidence["script"] or "")
    reading = _reading(request, script)
    if "code" not in evidence:
        _add_codes(evidence, reading.get("expected_output") or "")
        evidence |= {"changes": [], "ranges": [], "commit_runs": [], "commit_notes": []}
        evidence["pins_cleared"] = not evidence["pins_at_fault"]
    newest = next((run for run in evidence["runs"] if run["purpose"] == "latest"), None)
    if not evidence.setdefault("latest_code", "") and evidence["latest"]:
        judged = newest or (evidence if evidence["version"] == evidence["latest_version"] else {})
        evidence["latest_code"] = judged.get("code", "")
    if evidence.pop("api_removed"):
        evidence["latest_code"] = (newest or {})["code"] = "api_missing"
    evidence["last_failing"] = evidence["last_reproducing"] if evidence["fixed_in"] else None
    evidence["first_reproducing"] = evidence["broke_in"]

    baseline = (evidence.get("reproduction") or {}).get("baseline")
    if baseline:
        baseline["transcript"] = bool(reading.get("transcript"))
        is_about_layout = bool(_ABOUT_LAYOUT.search(request.get("text", "").partition("\n")[0]))
        for symptom in baseline["symptoms"]:
            symptom["layout"] = is_about_layout and symptom["kind"] == "result"
    evidence["symptom"] = None
    if evidence["verdict"] == "reproduced":
        evidence["symptom"] = baseline["symptoms"][0] if baseline else _symptom(evidence, script)
    _add_results(evidence, newest)


def _reading(request: Json, script: str) -> Json:
    """The reading of the post that has most of the script's lines."""
    snippet = request.get("report", {}).get("snippet") or {"code": "", "alternatives": []}
    lines = set(script.split("\n"))
    readings: list[Json] = [snippet, *snippet["alternatives"]]
    return min(readings, key=lambda each: len(lines ^ set(each["code"].split("\n"))))


def _add_codes(evidence: Json, expected: str) -> None:
    for judged in filter(None, (evidence, *evidence["runs"], evidence["example"])):
        said = judged["verdict"], judged["reason"]
        codes = (c for (v, words), c in _CODES.items() if said[0] == v and words in said[1])
        judged["code"] = next(codes, "")
        if judged["code"] == "other_result" and _shows(judged["printed"], expected):
            judged["code"] = "expected"


def _shows(printed: str, wanted: str) -> bool:
    """Whether every wanted line was printed, in order, give or take spacing and rounding."""
    lines = map(_tokens, printed.split("\n"))
    needed = [tokens for tokens in map(_tokens, wanted.split("\n")) if tokens]
    in_order = all(tokens in lines for tokens in needed)
    return bool(needed) and (in_order or _tokens(printed) == _tokens(wanted))


def _tokens(text: str) -> list[str]:
    tokens = _TOKEN.findall(_PRESENTATION.sub(lambda found: found[1] or "", text))
    is_rounded = re.compile(r"(?=.{,13}$)-?\d+\.\d*(e[-+]?\d+)?").fullmatch
    return [f"{float(token):.6g}." if is_rounded(token) else token for token in tokens]


def _symptom(evidence: Json, script: str) -> Json | None:
    """Where no statement was recorded: the one that raised, or the one that printed.

    If several may have printed the result, the whole script stands for the statement.
    """
    try:
        body = ast.parse(script).body
    except (SyntaxError, ValueError, RecursionError):
        return None
    sources = [ast.get_source_segment(script, node) or "" for node in body]
    if evidence["code"] == "result":
        printing = [n for n, source in enumerate(sources) if "print" in source]
        is_last = printing == [len(sources) - 1] and isinstance(body[-1], ast.Expr)
        statement, shown = sources[-1] if is_last else script.strip(), evidence["printed"]
        return {"kind": "result", "index": len(body) - 1, "statement": statement, "shown": shown}
    error = evidence["error"]
    first = error["frames"][0] if error and error["frames"] else {}
    line = first["line"] or 0 if first.get("function") == "<module>" and not first["library"] else 0
    for index, node in enumerate(body):
        if node.lineno <= line <= (node.end_lineno or 0):
            return {"kind": "error", "index": index, "statement": sources[index], "error": error}
    return None


def _add_results(evidence: Json, newest: Json | None) -> None:
    """What a run printed is the symptom's result only where the script prints nothing else."""
    shown = (evidence["symptom"] or {}).get("shown", "").strip()
    prints_only_that = bool(shown) and shown == evidence["printed"]
    for run in (*evidence["runs"], *evidence["commit_runs"]):
        is_result = prints_only_that and run["code"] in ("result", "expected", "other_result")
        run["gave"] = _error_line(run["error"]) or (run["printed"] if is_result else "")
    if newest and evidence["symptom"] and evidence["changes"] and newest["code"] == "other_result":
        newest["gave"] = evidence["changes"][0]["after"]
    for answer in filter(None, (evidence.get("main"), *evidence.get("pull_requests", ()))):
        runs = (run for run in evidence["commit_runs"] if run["commit"] == answer["commit"])
        answer["gave"] = next((run["gave"] for run in runs if run["code"] == answer["code"]), "")


def _error_line(error: Json | None) -> str:
    return ": ".join(filter(None, (error["type"], error["message"]))) if error else ""
