"""Reads an issue from GitHub, and stores what it shows."""
