"""Gives a user's ONNX detector the inputs and outputs of roadmesh's own, for every back end to run."""
