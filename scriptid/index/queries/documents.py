"""A document's scripts, languages and handwriting, from its pages' `text_amounts`."""

from scriptid.index.amounts import USUAL_AMOUNT
from scriptid.scripts import NO_SCRIPT, UNKNOWN

# A second script is listed if one of these holds, on the pages and lines that are sure enough.
# An unclear hand is mostly taken for Latin, of which the model has seen the most.
_SURE_ENOUGH = "if(handwritten AND script = 'Latn', 0.9, 0.6)"
LEAST_SHARE = 0.05  # of the document's text
LEAST_PAGES, PART_OF_PAGE = 0.05, 0.2  # so many of its pages have so much of it
LEAST_RUN = 3  # such pages in a row, as in a preface. A digitiser's notice takes one or two
LARGE_SHARE = 0.25  # from here it is listed even if the model is unsure

# A few lines that repeat: on so many of the pages, with so little spread in position and amount.
REPEATED, POSITION_SPREAD, AMOUNT_SPREAD = 0.5, 0.03, 0.2
BESIDE_TEXT = 0.25  # of those pages have other text, or else these lines are the document
LEAST_LANGUAGE = 0.1  # of a script's pages
IN_RANGE = 0.05  # of a page's text

# Pages of format 1 have no amounts, and weigh the same.
_ENTRIES = f"""
    SELECT document, page, handwritten, unnest(CASE WHEN text_amounts IS NULL THEN [
        {{'script': s.script, 'language': NULL, 'confidence': confidence, 'apart': 0,
            'amount': s.share * {USUAL_AMOUNT}, 'share': s.share, 'position': NULL}}
        FOR s IN scripts
    ] ELSE text_amounts END) AS entry
"""
# A row for each script of a document, and another for the pages that have only a few lines of it.
_SUMS = f"""
    SELECT document, script, position NOT NULL AS is_few, count(*) AS pages,
        sum(amount - apart) AS net,
        sum((amount - apart) * greatest(confidence, 0.01)) AS weight,
        sum(if(confidence >= {_SURE_ENOUGH}, (amount - apart) * confidence, 0)) AS sure_weight,
        sum(if(handwritten, amount - apart, 0)) AS handwritten,
        avg((apart > 0)::INTEGER) AS stands_apart, avg((share < 0.5)::INTEGER) AS is_minor,
        stddev_pop(position) < {POSITION_SPREAD}
            AND stddev_pop(amount) < {AMOUNT_SPREAD} * avg(amount) AS is_steady,
        list(if(confidence >= {_SURE_ENOUGH} AND share >= {PART_OF_PAGE}, page, -page))
            FILTER (share >= {IN_RANGE}) AS numbers,
        histogram(language) FILTER (language NOT NULL AND amount > apart) AS languages
    FROM (SELECT document, page, handwritten, entry.* FROM entries) GROUP BY ALL
"""
_IS_STAMP = f"""
    is_few AND (stands_apart >= {BESIDE_TEXT} OR is_steady AND is_minor >= {BESIDE_TEXT}
        AND sums.pages >= greatest(3, {REPEATED} * text_pages))
"""
# Han that shows no form of its own belongs to the script of the document that is written with Han.
_MERGED = f"""
    SELECT document, sum(weight) AS weight, sum(sure_weight) AS sure_weight, sum(net) AS net,
        if(script = 'Hani', coalesce(han, script), script) AS script,
        sum(handwritten) AS handwritten, any_value(text_pages) AS text_pages,
        flatten(list(numbers) FILTER (numbers NOT NULL)) AS numbers,
        flatten(list(map_entries(languages)) FILTER (languages NOT NULL)) AS languages
    FROM (
        SELECT *, arg_max(script, weight) FILTER (script IN ('Hans', 'Hant', 'Jpan', 'Kore'))
                OVER (PARTITION BY document) AS han,
            bool_or(script != '{NO_SCRIPT}') OVER (PARTITION BY document) AS has_letters
        FROM body
    ) WHERE script != '{NO_SCRIPT}' OR NOT has_letters GROUP BY ALL
"""
_RANKED = """
    SELECT *, weight / sum(weight) OVER whole AS share,
        sure_weight / sum(weight) OVER whole AS sure_share,
        sum(handwritten) OVER whole / sum(net) OVER whole AS handwritten_share,
        row_number() OVER (whole ORDER BY weight DESC, script) AS rank,
        list_sort([n FOR n IN numbers IF n > 0]) AS sure_pages,
        list_sort(list_distinct([abs(n) FOR n IN numbers])) AS found
    FROM merged WINDOW whole AS (PARTITION BY document)
"""
# Beside a known script, an unknown one is mostly its worst pages, and no catalogue could name it.
_IS_REAL = f"""
    script != '{UNKNOWN}' AND (sure_share >= {LEAST_SHARE} OR share >= {LARGE_SHARE}
    OR len(sure_pages) >= {LEAST_PAGES} * text_pages
    OR list_bool_or(list_transform(sure_pages,
        lambda n, i: sure_pages[i + {LEAST_RUN - 1}] = n + {LEAST_RUN - 1})))
"""
_RANGES = """
    [{'script': script, 'first': ends[1], 'last': ends[2]} FOR ends IN list_zip(
        list_filter(found, lambda n, i: i = 1 OR found[i - 1] < n - 1),
        list_filter(found, lambda n, i: i = len(found) OR found[i + 1] > n + 1)
    )]
"""
_LANGUAGES = f"""
    [pair.key FOR pair IN list_reverse_sort([{{'value': p.value, 'key': p.key}} FOR p IN languages])
        IF pair.value >= {LEAST_LANGUAGE} * list_sum([p.value FOR p IN languages])]
"""


def script_totals(pages: str) -> str:
    """Return the SQL of a row for each script of each document.

    It has the script's pages, its amount of text, its confidence, and the handwritten amount.
    """
    return f"""(
        SELECT document, script, count(*), sum(amount), weighted_avg(confidence, amount),
            sum(if(handwritten, amount, 0))
        FROM (SELECT document, handwritten, entry.* FROM ({_ENTRIES} FROM {pages}))
        WHERE amount > 0 GROUP BY document, script
    )"""


def documents(pages: str, min_share: float | None = None) -> str:
    """Return the SQL of a row for each document of `pages`, which is the SQL of such a table.

    With `min_share`, that alone decides whether a second script is listed.
    """
    is_listed = _IS_REAL if min_share is None else f"round(share, 4) >= {float(min_share)}"
    return f"""(
        WITH counted AS (
            SELECT document, min(item) AS item, count(*) AS pages,
                count(*) FILTER (status = 'failed') AS pages_failed,
                count(*) FILTER (script != 'Zxxx') AS text_pages, avg(confidence) AS confidence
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
            coalesce(scripts[1].script, if(pages > pages_failed, 'Zxxx', NULL)) AS script,
            round(coalesce(listed.confidence, counted.confidence), 4) AS confidence,
            coalesce(scripts, []) AS scripts,
            coalesce(handwritten_share > 0.5, false) AS handwritten,
            round(coalesce(handwritten_share, 0), 4) AS handwritten_share,
            coalesce(list_filter(languages, lambda l, i: list_position(languages, l) = i), [])
                AS languages,
            coalesce(ranges, []) AS ranges
        FROM counted LEFT JOIN listed USING (document)
    )"""
