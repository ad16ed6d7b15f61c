"""Reads what a thread says: its error, versions, platform, code and suggested fixes."""
