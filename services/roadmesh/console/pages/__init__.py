"""A module to a page. Each registers itself with `frame.page`."""
