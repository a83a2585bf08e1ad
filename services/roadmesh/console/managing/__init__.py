"""What the pages for cameras, uploads and users are made of."""
