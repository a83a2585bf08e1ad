"""What the search pages share: their form, their link, and the parts of their answers."""
