"""Help, docs, schema, completion and dumps. They read the model, never a source."""
