"""Runs the recorded rows again with some bytes changed, to learn whether those bytes matter."""
