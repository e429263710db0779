"""Decodes, checks and executes instructions on real bytes. Recording, replay and timing all go through here."""
