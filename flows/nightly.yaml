# Index, OCR and report in one flow. Deploy this, or else prefect.yaml's `nightly`, and not both.
# From the project's root, with the SCRIPTID_* variables below set:
#   prefect work-pool create scriptid --type process
#   prefect deploy --all --prefect-file flows/nightly.yaml
name: scriptid

deployments:
  - name: every-night
    description: Label the new and changed pages, read their text, and write the report.
    entrypoint: flows/nightly.py:nightly
    work_pool:
      name: scriptid
    parameters:
      archive: "{{ $SCRIPTID_ARCHIVE }}"
      index: "{{ $SCRIPTID_INDEX }}"
      text: "{{ $SCRIPTID_TEXT }}" # unset: no OCR
      report: "{{ $SCRIPTID_REPORT }}" # an HTML file's path or URL; unset: no report
      scheduler: "{{ $SCRIPTID_SCHEDULER }}" # unset: a local cluster beside the Prefect worker
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    # Set no concurrency_limit: prefect.yaml says why.
