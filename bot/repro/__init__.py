"""Runs a report's code: environments, sandbox, verdicts, release search and testing of fixes."""
