"""Queries to start from."""

EXAMPLES = {
    "A red car": "SELECT Object FROM Data_stream\nWHERE Object.label = 'car' AND Object.color = 'red'",
    "A plate, or one character off": "SELECT Object FROM Data_stream\nWHERE Object.plate NEAR 'AB12CDE'",
    "Part of a plate": "SELECT Object FROM Sightings\nWHERE Object.plate LIKE 'AB1%'",
    "A car left of a truck": (
        "SELECT LEFT(Object[1], Object[2]) FROM Data_stream\n"
        "WHERE Object[1].label = 'car' AND Object[2].label = 'truck'"
    ),
    "A queue of five": (
        "SELECT COUNT(Object) FROM Data_stream\n"
        "WHERE Object.label = 'car' AND COUNT(Object) >= 5 FOREACH_FRAME\n"
        "WITHIN_TIME_WINDOW = 30 seconds"
    ),
    "One plate at two cameras": (
        "SELECT SEQ(Object[1], Object[2]) FROM Sightings\n"
        "WHERE Object[1].camera = 'north' AND Object[2].camera = 'south'\n"
        "  AND Object[1].plate = Object[2].plate\n"
        "WITHIN_TIME_WINDOW = 10 minutes"
    ),
    "Vehicles each hour": (
        "SELECT Object.camera, COUNT(Object) AS vehicles FROM Sightings\n"
        "GROUP BY Object.camera\n"
        "WITHIN_TIME_WINDOW = 1 hour"
    ),
    "A listed truck": (
        "SELECT Object FROM Data_stream\nJOIN WATCHLIST stolen ON Object.plate\nWHERE Object.label = 'truck'"
    ),
}
