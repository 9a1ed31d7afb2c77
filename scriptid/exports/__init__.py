"""Files for other systems: page formats, searchable PDFs and catalogue records.

`export` and `ocr` keep a folder of such files up to date, which the user names as OUT. To follow a
run, read these modules in order:

    run         the steps of `scriptid export`
    target      what is to be written, and under which names
    plan        which documents may have changed, divided into parts
    updating    one part's work: `page_files` and `document_files` choose, and `writing` writes
    finishing   deletes outdated files (`tidying`), and writes those about the whole index

`formats/` has one module for each format, and `folder/` has OUT and scriptid's records in it.
"""
