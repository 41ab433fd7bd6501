"""The Animator editor's panels and menus."""
