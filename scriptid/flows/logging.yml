# Prefect's logging when scriptid is the first to import it. Being incremental, it changes no other
# logger or handler.
version: 1
incremental: true
loggers:
  prefect:
    level: INFO
    propagate: false
