"""When things happen. `core.timing` says how long each stage of the pipeline takes.

`slots` defines the terms. `sequential`, `parallel`, `continuous` and `learning` each call the rule
of the same name, and count what it takes. `noise` says which random bits a comparison gets, and
`commands` times everything but a run.
"""
