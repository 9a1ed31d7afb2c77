"""SQL that works out each document's scripts, languages and handwriting from its pages.

It reads the column `text_amounts`, which `index/amounts.py` makes. That has an entry for each
script of a page: its `amount` is the length of its lines, and `apart` is how much of that is in a
stamp or the like, away from the page's body. Only a script with a few lines has a `position`.

The query has these steps:

- `counted` has each document's numbers of pages.
- `entries` has a row for each script of each page.
- `sums` adds those up for each document and script.
- `body` leaves out banners, stamps and shelfmarks, unless the document has nothing else.
- `merged` folds plain Han into the document's own form of it, and leaves out digits.
- `ranked` gives each script its share of the document, and its pages.
- `listed` keeps the main script, and the second scripts that a catalogue should name.
"""

from scriptid.index.amounts import USUAL_AMOUNT
from scriptid.scripts import NO_SCRIPT, NO_TEXT, UNKNOWN

# Text counts as sure from this confidence. It is higher for handwritten Latin, since the model has
# seen the most of that, and takes most unclear hands for it.
_SURE_ENOUGH = "if(handwritten AND script = 'Latn', 0.9, 0.6)"
PART_OF_PAGE = 0.2  # a script's "sure pages" are those where it is sure, and has this share
# A second script is listed if it reaches any one of these four.
LEAST_SHARE = 0.05  # its sure text, as a share of the document's text
LEAST_PAGES = 0.05  # its sure pages, as a share of the pages with text
LEAST_RUN = 3  # sure pages in a row, as in a preface. A digitiser's notice takes one or two
LARGE_SHARE = 0.25  # all its text, sure or not, as a share of the document's text

# A few lines of a script are a stamp if they stand apart on this share of their pages, or if they
# repeat and other text outweighs them on this share.
BESIDE_TEXT = 0.25
# They repeat if they are on enough pages, with nearly the same position and amount on each.
REPEATED_SHARE = 0.5  # of the pages with text
REPEATED_PAGES = 3
POSITION_SPREAD = 0.03  # a standard deviation, in heights of the page
AMOUNT_SPREAD = 0.2  # a standard deviation, as a fraction of the mean

LEAST_LANGUAGE = 0.1  # a language is listed if it has this share of its script's pages
IN_RANGE = 0.05  # a page belongs to a script's `ranges` if the script has this share of its text

# Pages that release 0.1.0 indexed have no amounts, and all weigh the same.
_ENTRIES = f"""
    SELECT document, page, handwritten, unnest(CASE WHEN text_amounts IS NULL THEN [
        {{'script': s.script, 'language': NULL, 'confidence': confidence, 'apart': 0,
            'amount': s.share * {USUAL_AMOUNT}, 'share': s.share, 'position': NULL}}
        FOR s IN scripts
    ] ELSE text_amounts END) AS entry
"""
# A row for each script of a document, and another for the pages that have only a few lines of it.
# `net` is its amount without what stands apart, and `weight` is that times the confidence.
# `numbers` lists the pages that have it. To keep that to one list, those that are not among its
# sure pages are negative.
_SUMS = f"""
    SELECT document, script, position NOT NULL AS is_few, count(*) AS pages,
        sum(amount - apart) AS net,
        sum((amount - apart) * greatest(confidence, 0.01)) AS weight,
        sum(if(confidence >= {_SURE_ENOUGH}, (amount - apart) * confidence, 0)) AS sure_weight,
        sum(if(handwritten, amount - apart, 0)) AS handwritten_amount,
        avg((apart > 0)::INTEGER) AS share_of_pages_apart,
        avg((share < 0.5)::INTEGER) AS share_of_pages_outweighed,
        stddev_pop(position) < {POSITION_SPREAD}
            AND stddev_pop(amount) < {AMOUNT_SPREAD} * avg(amount) AS is_steady,
        list(if(confidence >= {_SURE_ENOUGH} AND share >= {PART_OF_PAGE}, page, -page))
            FILTER (share >= {IN_RANGE}) AS numbers,
        histogram(language) FILTER (language NOT NULL AND amount > apart) AS languages
    FROM (SELECT document, page, handwritten, entry.* FROM entries) GROUP BY ALL
"""
_IS_STAMP = f"""
    is_few AND (share_of_pages_apart >= {BESIDE_TEXT}
        OR is_steady AND share_of_pages_outweighed >= {BESIDE_TEXT}
        AND sums.pages >= greatest({REPEATED_PAGES}, {REPEATED_SHARE} * text_pages))
"""
# Han that shows no form of its own belongs to the script of the document that is written with Han.
_MERGED = f"""
    SELECT document, sum(weight) AS weight, sum(sure_weight) AS sure_weight, sum(net) AS net,
        if(script = 'Hani', coalesce(han, script), script) AS script,
        sum(handwritten_amount) AS handwritten_amount, any_value(text_pages) AS text_pages,
        flatten(list(numbers) FILTER (numbers NOT NULL)) AS numbers,
        flatten(list(map_entries(languages)) FILTER (languages NOT NULL)) AS languages
    FROM (
        SELECT *, arg_max(script, weight) FILTER (script IN ('Hans', 'Hant', 'Jpan', 'Kore'))
                OVER (PARTITION BY document) AS han,
            bool_or(script != '{NO_SCRIPT}') OVER (PARTITION BY document) AS has_letters
        FROM body
    ) WHERE script != '{NO_SCRIPT}' OR NOT has_letters GROUP BY ALL
"""
# `sure_pages` and `all_pages` unpack `numbers` again.
_RANKED = """
    SELECT *, weight / sum(weight) OVER whole AS share,
        sure_weight / sum(weight) OVER whole AS sure_share,
        sum(handwritten_amount) OVER whole / sum(net) OVER whole AS handwritten_share,
        row_number() OVER (whole ORDER BY weight DESC, script) AS rank,
        list_sort([n FOR n IN numbers IF n > 0]) AS sure_pages,
        list_sort(list_distinct([abs(n) FOR n IN numbers])) AS all_pages
    FROM merged WINDOW whole AS (PARTITION BY document)
"""
# Whether a second script is listed. An unknown one never is: beside a known script it is mostly
# just the worst pages, and no catalogue could name it.
_IS_LISTED = f"""
    script != '{UNKNOWN}' AND (sure_share >= {LEAST_SHARE} OR share >= {LARGE_SHARE}
    OR len(sure_pages) >= {LEAST_PAGES} * text_pages
    OR list_bool_or(list_transform(sure_pages,
        lambda n, i: sure_pages[i + {LEAST_RUN - 1}] = n + {LEAST_RUN - 1})))
"""
# The runs of consecutive pages, made by pairing the pages that start one with those that end one.
_RANGES = """
    [{'script': script, 'first': ends[1], 'last': ends[2]} FOR ends IN list_zip(
        list_filter(all_pages, lambda n, i: i = 1 OR all_pages[i - 1] < n - 1),
        list_filter(all_pages, lambda n, i: i = len(all_pages) OR all_pages[i + 1] > n + 1)
    )]
"""
# A script's languages, with the commonest first.
_LANGUAGES = f"""
    [pair.key FOR pair IN list_reverse_sort([{{'value': p.value, 'key': p.key}} FOR p IN languages])
        IF pair.value >= {LEAST_LANGUAGE} * list_sum([p.value FOR p IN languages])]
"""


def script_totals(pages: str) -> str:
    """Return SQL with a row for each script of each document, given the SQL of some `pages`.

    Its columns are the document, the script, its number of pages, its amount of text, its mean
    confidence, and its handwritten amount.
    """
    return f"""(
        SELECT document, script, count(*), sum(amount), weighted_avg(confidence, amount),
            sum(if(handwritten, amount, 0))
        FROM (SELECT document, handwritten, entry.* FROM ({_ENTRIES} FROM {pages}))
        WHERE amount > 0 GROUP BY document, script
    )"""


def documents(pages: str, min_share: float | None = None) -> str:
    """Return SQL with a row for each document, given the SQL of some `pages`.

    With `min_share`, that alone decides whether a second script is listed.
    """
    is_listed = _IS_LISTED if min_share is None else f"round(share, 4) >= {float(min_share)}"
    return f"""(
        WITH counted AS (
            SELECT document, min(item) AS item, count(*) AS pages,
                count(*) FILTER (status = 'failed') AS pages_failed,
                count(*) FILTER (script != '{NO_TEXT}') AS text_pages,
                avg(confidence) AS confidence
            FROM {pages} GROUP BY document
        ), entries AS ({_ENTRIES} FROM {pages}), sums AS ({_SUMS}), body AS (
            SELECT sums.*, text_pages, coalesce({_IS_STAMP}, false) AS is_stamp
            FROM sums JOIN counted USING (document) WHERE weight > 0
            QUALIFY NOT is_stamp OR bool_and(is_stamp) OVER (PARTITION BY document)
        ), merged AS ({_MERGED}), ranked AS ({_RANKED}), listed AS (
            SELECT document, any_value(handwritten_share) AS handwritten_share,
                arg_min(weight / net, rank) AS confidence,
                list({{'script': script, 'share': round(share, 4)}} ORDER BY rank) AS scripts,
                flatten(list(coalesce({_LANGUAGES}, []) ORDER BY rank)) AS languages,
                flatten(list(coalesce({_RANGES}, []) ORDER BY rank)) AS ranges
            FROM ranked WHERE rank = 1 OR {is_listed} GROUP BY document
        )
        SELECT document, item, pages, pages_failed,
            coalesce(scripts[1].script, if(pages > pages_failed, '{NO_TEXT}', NULL)) AS script,
            round(coalesce(listed.confidence, counted.confidence), 4) AS confidence,
            coalesce(scripts, []) AS scripts,
            coalesce(handwritten_share > 0.5, false) AS handwritten,
            round(coalesce(handwritten_share, 0), 4) AS handwritten_share,
            coalesce(list_filter(languages, lambda l, i: list_position(languages, l) = i), [])
                AS languages,
            coalesce(ranges, []) AS ranges
        FROM counted LEFT JOIN listed USING (document)
    )"""
