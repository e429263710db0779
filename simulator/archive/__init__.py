"""Saved runs (docs/run-files.md).

A file holds a run's instructions and its first memory, and no result. Opening it puts the instructions through the
engine again, so nothing that replay relies on is taken on trust.
"""
