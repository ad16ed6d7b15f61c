"""Runs in the sandbox, on any Python from 3.6."""
