"""Memory and variables at any step, rebuilt from a recording."""
