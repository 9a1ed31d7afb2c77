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
          image: scriptid:0.3.0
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
          image: scriptid:0.3.0
          # The operator sets DASK_WORKER_NAME and the scheduler's address.
          args: [dask, worker, --name, $(DASK_WORKER_NAME), --nthreads, "1", --memory-limit, 4GiB]
          envFrom:
            - secretRef: { name: scriptid-s3 }
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 5Gi }
---
# A scheduler runs whatever it is sent, so only its own workers and the driver may reach it.
# The cluster's network plugin must enforce such policies.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: scriptid
spec:
  podSelector:
    matchLabels: { dask.org/cluster-name: scriptid }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { dask.org/cluster-name: scriptid }
        - podSelector:
            matchLabels: { app.kubernetes.io/name: scriptid-driver }
        - namespaceSelector: {}
          podSelector:
            matchLabels: { app.kubernetes.io/name: dask-kubernetes-operator }
