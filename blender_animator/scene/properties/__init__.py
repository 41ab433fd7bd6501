"""What we save in a .blend."""
