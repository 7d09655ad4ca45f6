"""What every stage uses: limits, safe text, problems, locations and the disk."""
