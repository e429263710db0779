"""Memory as pictures, for every panel that shows some."""
