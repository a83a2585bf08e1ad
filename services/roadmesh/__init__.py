"""roadmesh turns road video into a searchable record of vehicles."""
