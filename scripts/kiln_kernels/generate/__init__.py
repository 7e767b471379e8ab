"""`kiln generate`: the files under gen/."""
