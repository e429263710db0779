"""Where a value came from, and where it goes. Nothing is stored for this: it is all searched for in the rows."""
