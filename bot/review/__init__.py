"""Judges a patch as a reviewer would: its result, its neighbours and the library's own tests."""
