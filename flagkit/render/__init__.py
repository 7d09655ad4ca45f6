"""One plain description of a program, and the help, docs, schemas and dumps that are made of it."""
