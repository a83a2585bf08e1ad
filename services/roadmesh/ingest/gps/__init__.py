"""GPS files: GPX, NMEA 0183 and DJI's subtitle telemetry, on their own or inside a video."""
