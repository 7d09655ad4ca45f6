"""What a container gets from rendered manifests: its arguments, variables and files."""
