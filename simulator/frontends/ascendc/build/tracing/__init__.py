"""Adds calls to the hooks of `cpp/runtime/scalar` to the user's functions, in the text of clang's unoptimised IR."""
