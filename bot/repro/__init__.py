"""Runs a report's code: environments, sandbox, verdicts, release search and fix trials."""
