# Apply this through kustomization.yaml. The data lives in the replica, so there is no volume claim.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: onceover
spec:
  # A second pod would stand by, and answer its share of the page views with 503.
  replicas: 1
  # The new pod queues requests in the bucket until the old one has stopped.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: onceover}
  template:
    metadata:
      labels: {app.kubernetes.io/name: onceover}
    spec:
      # The 5 s of preStop, Onceover's own 5 s, and a margin.
      terminationGracePeriodSeconds: 20
      automountServiceAccountToken: false
      # Otherwise the Service adds variables that begin with ONCEOVER_.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: onceover
          image: onceover
          ports:
            - {name: http, containerPort: 8090}
          envFrom:
            - secretRef: {name: onceover}
          env:
            - {name: ONCEOVER_CONFIG, value: /etc/onceover/onceover.yaml}
            # Named, so that a pod with no replica does not start.
            - name: ONCEOVER_REPLICA_URL
              valueFrom:
                secretKeyRef: {name: onceover, key: ONCEOVER_REPLICA_URL}
          # The only probe. While the bucket is down /healthz fails, but a restart would not help, and taking
          # the one pod out of the Service would hide /status, which says why.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          # Requests still arrive until every node has dropped the pod from the Service.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /pb_data}
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /etc/onceover, readOnly: true}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: config, configMap: {name: onceover}}
---
apiVersion: v1
kind: Service
metadata:
  name: onceover
spec:
  selector: {app.kubernetes.io/name: onceover}
  ports:
    - {name: http, port: 80, targetPort: http}
