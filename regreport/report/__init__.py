"""A report: `content/` and `charts/` build one document, and `writers/` lay it out."""
