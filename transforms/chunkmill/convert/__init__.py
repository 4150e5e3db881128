"""Bytes to `DoclingDocument` JSON."""
