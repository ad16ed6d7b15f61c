"""The jobs that run code, and those that fetch what they need."""
