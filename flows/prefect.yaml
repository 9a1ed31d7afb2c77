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
    concurrency_limit:
      limit: 1
      collision_strategy: CANCEL_NEW

  - name: new-model
    description: Switch the index to the model at SCRIPTID_MODEL, and analyse every page with it.
    entrypoint: flows/index.py:index_flow
    work_pool:
      name: scriptid
    parameters:
      options:
        <<: *places
        model: "{{ $SCRIPTID_MODEL }}"
