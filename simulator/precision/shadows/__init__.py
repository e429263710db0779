"""Compiled code that follows each kind of instruction in float64, and notes on a tape what its rounding added."""
