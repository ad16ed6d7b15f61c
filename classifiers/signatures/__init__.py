"""Error fingerprints and the rules for known errors."""
