"""People's corrections: how they are stored, and how they override a model.

`log` stores them, and `overlay` and `rotation` apply them to one page. Making a correction is the
job of `scriptid.index.editing`.
"""
