# OCR after each run of prefect.yaml's deployments. With its variables and SCRIPTID_TEXT set:
#   prefect deploy --all --prefect-file flows/ocr.yaml
name: scriptid

deployments:
  - name: after-index
    description: Read the pages that lack text, into the index and into SCRIPTID_TEXT.
    entrypoint: flows/ocr.py:ocr_flow
    work_pool:
      name: scriptid
    parameters:
      options:
        index: "{{ $SCRIPTID_INDEX }}"
        out: "{{ $SCRIPTID_TEXT }}"
        scheduler: "{{ $SCRIPTID_SCHEDULER }}"
    triggers:
      - type: event
        expect: [prefect.flow-run.Completed, prefect.flow-run.PagesFailed]
        match_related:
          - prefect.resource.role: flow
            prefect.resource.name: scriptid-index
          - prefect.resource.role: deployment
            prefect.resource.name: [nightly, new-model]
    concurrency_limit: null # prefect.yaml says why
