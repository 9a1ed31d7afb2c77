# The nightly run, for a cluster with no Prefect server. A pod that dies is resumed by the next.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: scriptid-nightly
spec:
  schedule: "0 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 6
      podFailurePolicy:
        rules:
          # Wrong usage, and a run that finished with failed pages, gain nothing by a repeat.
          - action: FailJob
            onExitCodes: { operator: In, values: [2, 3] }
      template:
        metadata:
          labels: { app.kubernetes.io/name: scriptid-driver }
        spec:
          restartPolicy: Never
          containers:
            - name: driver
              image: scriptid:0.3.0
              args:
                - scriptid
                - index
                - s3://library/scans
                - s3://library/index
                - --scheduler=tcp://scriptid-scheduler:8786
                - --no-prefect
              envFrom:
                - secretRef: { name: scriptid-s3 }
              resources:
                requests: { cpu: "1", memory: 2Gi }
