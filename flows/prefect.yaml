# From the project's root, with the SCRIPTID_* variables below set:
#   prefect work-pool create scriptid --type process
#   prefect deploy --all --prefect-file flows/prefect.yaml
name: scriptid

definitions:
  places: &places
    archive: "{{ $SCRIPTID_ARCHIVE }}"
    index: "{{ $SCRIPTID_INDEX }}"
    scheduler: "{{ $SCRIPTID_SCHEDULER }}" # unset: a local cluster beside the Prefect worker

deployments:
  - name: nightly
    description: Analyse new and changed pages, with the index's own model and settings.
    entrypoint: flows/index.py:index_flow
    work_pool:
      name: scriptid
    parameters:
      options: *places
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    # The index's own lock refuses a second run. Prefect's concurrency_limit must not be used for
    # that: after a reboot it keeps the dead run's slot for ever, and every later run is cancelled.
    concurrency_limit: null

  - name: new-model
    description: Switch the index to the model at SCRIPTID_MODEL, and analyse every page with it.
    entrypoint: flows/index.py:index_flow
    work_pool:
      name: scriptid
    parameters:
      options:
        <<: *places
        model: "{{ $SCRIPTID_MODEL }}"
