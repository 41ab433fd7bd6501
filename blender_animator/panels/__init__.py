"""Sidebar panels and menus. Private."""
