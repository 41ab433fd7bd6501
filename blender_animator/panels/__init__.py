"""Sidebar panels and menus."""
