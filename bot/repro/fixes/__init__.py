"""Turns suggestions into changed programs, screens them and tries them."""
