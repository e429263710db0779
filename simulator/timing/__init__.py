"""When each instruction would run on the chip: a model, so its cycles are estimates."""
