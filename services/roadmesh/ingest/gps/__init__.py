"""GPS files: GPX, NMEA 0183 and DJI's subtitle telemetry."""
