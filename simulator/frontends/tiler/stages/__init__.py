"""Each kind of tiled work: its grid, its buffers, and the instructions of one tile."""
