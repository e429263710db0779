"""The window: thin Qt views of `npuviz.debugger`."""
