"""Turns recordings into segments stamped with UTC time and position. It never decodes them."""
