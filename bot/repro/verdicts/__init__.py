"""Decides what a run says about a report."""
