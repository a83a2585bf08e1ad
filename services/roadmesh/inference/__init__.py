"""Neural networks: protocols, the back ends that run them, and the model cache."""
