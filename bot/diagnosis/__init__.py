"""Tries things on a reproduced report, for a workaround, the conditions and the place."""
