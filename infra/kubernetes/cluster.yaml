# A Dask cluster, for the Dask Kubernetes operator. The secret `scriptid-s3` holds the AWS settings.
apiVersion: kubernetes.dask.org/v1
kind: DaskCluster
metadata:
  name: scriptid
spec:
  scheduler:
    spec:
      containers:
        - name: scheduler
          image: scriptid:0.2.0
          args: [dask, scheduler]
          ports:
            - { name: tcp-comm, containerPort: 8786, protocol: TCP }
            - { name: http-dashboard, containerPort: 8787, protocol: TCP }
          readinessProbe:
            httpGet: { port: http-dashboard, path: /health }
          resources:
            requests: { cpu: "1", memory: 2Gi }
    service:
      type: ClusterIP
      selector:
        dask.org/cluster-name: scriptid
        dask.org/component: scheduler
      ports:
        - { name: tcp-comm, port: 8786, targetPort: tcp-comm, protocol: TCP }
        - { name: http-dashboard, port: 8787, targetPort: http-dashboard, protocol: TCP }
  worker:
    replicas: 16
    spec:
      containers:
        - name: worker
          image: scriptid:0.2.0
          # The operator sets DASK_WORKER_NAME and the scheduler's address.
          args: [dask, worker, --name, $(DASK_WORKER_NAME), --nthreads, "1", --memory-limit, 4GiB]
          envFrom:
            - secretRef: { name: scriptid-s3 }
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 5Gi }
