"""The web page in which people browse and correct an index.

`server` starts it, and `app` joins its parts. Each module in `views/` answers some addresses, with
a template or with JSON. The page viewer runs in the browser, from `static/viewer/main.js`.
"""
