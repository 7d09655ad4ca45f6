"""Custom resources: how they are declared, read and written, and their CRDs."""
