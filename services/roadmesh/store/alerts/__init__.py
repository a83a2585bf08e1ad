"""The log of alerts, and the webhooks that follow it."""
