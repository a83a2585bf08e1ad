"""Networks on a Triton server: its model repository, and the client."""
