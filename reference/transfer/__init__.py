"""Values to and from R, as typed buffers that R reads and writes at the speed of a copy."""
