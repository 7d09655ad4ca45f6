"""What only a program's entrypoint needs: built-in flags, argparse parsers and completion."""
