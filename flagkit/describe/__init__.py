"""One plain description of a program. Help, docs, schemas, snapshots and `diff` all read it."""
