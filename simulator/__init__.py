"""The simulated Ascend chip. Private: programs use `npuviz`."""
