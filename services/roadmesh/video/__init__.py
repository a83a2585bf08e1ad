"""Raw video that is kept, never re-encoded, and the clips and streams that are made of it."""
