"""Durable workflows, a file each."""
