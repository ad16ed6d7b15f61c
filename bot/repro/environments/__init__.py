"""Rebuilds the environment that a reporter had."""
