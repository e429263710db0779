"""TIK: its Python builds a program once, which then runs as bytecode on every block."""
