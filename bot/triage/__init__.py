"""Assesses a thread and composes the answer. Posts nothing."""
