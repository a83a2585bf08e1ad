# The source of roadmesh/values.schema.json: run `python -m stack.manifests` after a change.
# That adds `config` from roadmesh's own classes, and closes every object that lists its properties.
definitions:
  text: &text {type: string}
  flag: &flag {type: boolean}
  name: &name {type: string, maxLength: 253, pattern: '^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$'}
  labels: &labels {type: object, additionalProperties: *text}
  count: &count {type: integer, minimum: 1, maximum: 1000}
  replicas: &replicas {type: integer, minimum: 0, maximum: 1000}
  servers: &servers
    type: array
    minItems: 1
    items: {type: string, pattern: '^[^\s/@,]+:(\d{1,4}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5])$'}
  quantity: &quantity {type: [string, number], pattern: '^\d+(\.\d+)?(m|[kMGT]|[KMGT]i)?$', minimum: 0}
  quantities: &quantities
    properties: {cpu: *quantity, memory: *quantity, ephemeral-storage: *quantity}
  tolerations: &tolerations
    type: array
    items:
      properties:
        key: *text
        operator: {enum: [Exists, Equal]}
        value: *text
        effect: {enum: [NoSchedule, PreferNoSchedule, NoExecute]}
        tolerationSeconds: {type: integer}
  pod: &pod
    replicas: *replicas
    resources:
      properties: {requests: *quantities, limits: *quantities}
    nodeSelector: *labels
    tolerations: *tolerations
    affinity:
      properties: {nodeAffinity: {type: object}, podAffinity: {type: object}, podAntiAffinity: {type: object}}
  cidr: &cidr '^(((25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(25[0-5]|2[0-4]\d|1?\d?\d)/(3[0-2]|[12]?\d)|[0-9a-fA-F]*:[0-9a-fA-F:]*/\d{1,3})$'
  selector: &selector
    properties: {matchLabels: *labels, matchExpressions: {type: array}}
  peers:
    type: [array, "null"]
    items:
      type: [string, object]
      pattern: *cidr
      minProperties: 1
      properties:
        podSelector: *selector
        namespaceSelector: *selector
        ipBlock:
          required: [cidr]
          properties:
            cidr: {type: string, pattern: *cidr}
            except: {type: array, items: {type: string, pattern: *cidr}}
  host: &host
    properties: {host: *name, annotations: *labels}

# A null, or a key with nothing after it, deletes a default. These cannot be done without.
required: [image, admin, cameras, config, kafka, cassandra, storage, models, front, workers, spool, triton, gpu, jobs,
  api, ingress, networkPolicy, autoscaling, monitoring]
properties:
  global: {type: object}
  image:
    required: [pullPolicy]
    properties:
      repository: {type: string, pattern: '^(([\w.-]+:\d+/)?[a-z0-9][a-z0-9._/-]*)?$'}
      tag: {type: string, pattern: '^(\w[\w.-]{0,123})?$'}
      pullPolicy: {enum: [Always, IfNotPresent, Never]}
      pullSecrets: {type: array, items: *name}
  admin:
    properties: {secret: *name}
  cameras:
    properties: {secret: *name}
  kafka:
    required: [servers]
    properties: {servers: *servers, tls: *flag, caSecret: *name, username: *text, secret: *name}
  cassandra:
    required: [servers]
    properties: {servers: *servers, tls: *flag, caSecret: *name, secret: *name}
  storage:
    properties:
      url: {type: string, pattern: '^(s3://[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](/[\w=-][\w.=-]*)*/?)?$'}
      endpoint: {type: string, pattern: '^(https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?/?)?$'}
      region: {type: string, pattern: '^[\w-]*$'}
      secret: *name
      caSecret: *name
      claim: *name
  models:
    properties: {inImage: *flag}
  front:
    required: [replicas, resources]
    properties: *pod
  workers:
    type: object
    propertyNames: {pattern: '^[a-z]([-a-z0-9]{0,14}[a-z0-9])?$'}
    additionalProperties:
      required: [services]
      properties:
        <<: *pod
        services:
          type: array
          minItems: 1
          uniqueItems: true
          items: {enum: [ingest, decode, detect, track, recognize, index, watch, worker]}
        gpu: *flag
        autoscaling:
          type: [object, "null"]
          required: [min, max]
          properties:
            # The replicas themselves report the lag, so there is no scaling from none.
            min: *count
            max: *count
            # A stage that keeps up lags by up to 3 s.
            lagSeconds: {type: number, minimum: 4}
  spool:
    required: [sizeGi]
    properties:
      sizeGi: {type: integer, minimum: 1}
      storageClass: *name
  triton:
    required: [replicas, resources]
    properties:
      <<: *pod
      enabled: *flag
      image: {type: string, pattern: '^\S*$'}
      gpu: *flag
      tensorrt: *flag
      address: {type: string, pattern: '^([^\s/@,]+:\d{1,5})?$'}
  gpu:
    required: [resource]
    properties:
      resource: {type: string, pattern: '^[a-z0-9.-]+/[\w.-]+$'}
      runtimeClass: *name
      nodeSelector: *labels
      tolerations: *tolerations
  jobs:
    properties: {nodeSelector: *labels, tolerations: *tolerations}
  api:
    required: [type]
    properties:
      type: {enum: [ClusterIP, NodePort, LoadBalancer]}
      annotations: *labels
      tlsSecret: *name
  ingress:
    required: [enabled, controller, console, api]
    properties:
      enabled: *flag
      controller: {enum: [traefik, nginx, other]}
      className: *name
      tlsSecret: *name
      console: *host
      api: *host
  networkPolicy:
    required: [enabled]
    properties:
      enabled: *flag
      cameras: &peers {$ref: "#/definitions/peers"}
      clients: *peers
      prometheus: *peers
      kafka: *peers
      cassandra: *peers
      storage: *peers
      triton: *peers
      huggingFace: *peers
      webhooks: *peers
  autoscaling:
    required: [authentication]
    properties:
      prometheusUrl: {type: string, pattern: '^(https?://[^\s@]+)?$'}
      authentication:
        required: [modes]
        properties: {name: *name, modes: *text}
  monitoring:
    required: [serviceMonitors, rules, dashboards]
    properties:
      serviceMonitors:
        required: [interval, labels]
        properties:
          enabled: *flag
          interval: {type: string, pattern: '^\d+[sm]$'}
          labels: *labels
      rules:
        required: [labels, disabled]
        properties:
          enabled: *flag
          labels: *labels
          disabled: {type: array, items: *text}
          runbookUrl: *text
      dashboards:
        required: [labels]
        properties: {enabled: *flag, labels: *labels, annotations: *labels}
