"""Text in, findings out. No network, database or subprocess."""
