"""`flagkit adopt`: reads a program that does not use flagkit, and writes its class."""
