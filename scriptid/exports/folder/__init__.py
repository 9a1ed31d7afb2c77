"""OUT, the folder that `ocr` and `export` keep up to date.

Beside the user's files it has a folder of scriptid's own:

    .scriptid%/folder.json     whose files these are, and of which formats (`ownership`)
    .scriptid%/written/        each file that scriptid wrote, with its hash (`ledger`)
    .scriptid%/documents/      a note on each document that is up to date (`ledger`)
    .scriptid%/transcripts/    text that the index has not taken yet (`pending`)
"""
