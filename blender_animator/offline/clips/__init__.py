"""Root motion extraction and clip compression."""
