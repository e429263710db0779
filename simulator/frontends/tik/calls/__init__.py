"""The methods of `tik.Tik`, a family to a module."""
