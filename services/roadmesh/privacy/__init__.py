"""Retention, holds, erasure and amendments."""
