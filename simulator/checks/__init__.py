"""Turns a recording into findings."""
