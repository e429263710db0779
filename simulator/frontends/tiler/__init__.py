"""Cuts whole-tensor operations into tiles, spreads those over cores, and issues their instructions."""
