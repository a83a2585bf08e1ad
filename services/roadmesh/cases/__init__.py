"""Cases: sightings and alerts with their evidence, as bundles that can be verified."""
