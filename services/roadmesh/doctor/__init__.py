"""`roadmesh doctor`: checks a configuration against what it names. Nothing here writes."""
