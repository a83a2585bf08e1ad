"""Runs pipelines over a stream that ends, and computes only what is not stored."""
