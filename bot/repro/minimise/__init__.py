"""Cuts a reproduced script down, and turns it into a regression test."""
