"""Makes a report runnable: its environment, imports and stand-ins."""
