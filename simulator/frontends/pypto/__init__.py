"""PyPTO: kernels run eagerly as Python, and the tiler turns the operations that they call into instructions."""
