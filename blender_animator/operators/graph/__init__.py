"""The Animator editor's operators."""
