"""The processes that R runs in. program.py and the R files run there; the rest runs in the host."""
