"""The Animator node tree, and compiling it to a Graph."""
