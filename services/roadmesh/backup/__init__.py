"""Backups of a site, and restoring them. docs/backup.md describes both."""
