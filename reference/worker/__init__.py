"""The processes that R runs in. inside/ and the R files run there; the rest runs in the host."""
