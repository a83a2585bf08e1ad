"""What both ends of a connection agree on."""

MAX_MESSAGE_BYTES = 65 * 2**20
"""A segment of 64 MiB, and what is sent with it."""
MAX_CALLS = 1000
"""At once, in one process. Each has a thread."""
NO_DEADLINE_S = 10**8
"""For a call that follows something, in place of the deadline that every call has."""

OPTIONS = (
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # A peer that loses its signal closes nothing. Without pings its calls would stay open for hours.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 30_000),
    ("grpc.http2.ping_timeout_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
)
