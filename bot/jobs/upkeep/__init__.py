"""Keeps each repository's history and models up to date."""
