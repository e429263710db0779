"""An `npu` device for CPU torch, in the process that runs the user's code. No module here imports torch as it loads."""
