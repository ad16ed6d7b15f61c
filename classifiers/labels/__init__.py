"""Predicts an issue's kind and labels."""
