"""`DoclingDocument` to chunks."""
