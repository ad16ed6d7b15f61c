"""The HTTP entrance: webhook, health, metrics and dashboard."""
