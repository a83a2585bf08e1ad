"""Users' own pipelines: graphs of stages, run over cameras and recordings."""
