"""Who may see what, and the record of what they asked."""
