# From the project's root, with the SCRIPTID_* variables below set:
#   prefect work-pool create scriptid --type process
#   prefect deploy --all --prefect-file flows/new_model.yaml
#   prefect deployment run scriptid-new-model/try-model --param model=s3://bucket/our-model
name: scriptid

deployments:
  - name: try-model
    description: Try a model on the checked pages, and roll it out unless it is worse.
    entrypoint: flows/new_model.py:new_model
    work_pool:
      name: scriptid
    parameters:
      archive: "{{ $SCRIPTID_ARCHIVE }}"
      index: "{{ $SCRIPTID_INDEX }}"
      model: "{{ $SCRIPTID_MODEL }}"
      scheduler: "{{ $SCRIPTID_SCHEDULER }}" # unset: a local cluster beside the Prefect worker
