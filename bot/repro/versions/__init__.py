"""Runs a report on other releases, and compares what each did."""
