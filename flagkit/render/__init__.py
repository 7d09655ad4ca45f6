"""Help, docs, schemas and sample files, which are made of the description, and dumps."""
