"""People's corrections: how they are stored, and how they override a model.

`log` stores them, and `editing` adds to it. `overlay` and `rotation` apply them to one page, and
`publishing` finds the shards whose tables do not show them yet.
"""
