"""Where the precision went: a run computed again with nothing rounded, and each line's share of the difference."""
