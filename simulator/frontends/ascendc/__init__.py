"""Ascend C: the user's C++ is compiled for the host against our headers, and its API calls issue instructions."""
