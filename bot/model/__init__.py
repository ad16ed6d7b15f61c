"""A language model as one more proposer. What it writes is as hostile as an issue."""
