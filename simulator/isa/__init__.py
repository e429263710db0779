"""The instruction set that every language lowers to. `definition` says what defines an instruction; `table` has all."""
