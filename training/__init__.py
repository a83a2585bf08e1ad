"""Trains the text reader's plate head, on plates that it draws itself."""
