"""One view of a result, and the renderers that lay it out."""
