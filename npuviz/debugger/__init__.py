"""The debugger's model: cursor, breakpoints and selection. It imports no Qt."""
