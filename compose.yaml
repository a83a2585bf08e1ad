# A mesh on one machine. docs/stack.md says how to start it.
name: roadmesh

x-roadmesh: &roadmesh
  build: { context: ., target: cpu }
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    ROADMESH_API_KEY: ${ROADMESH_API_KEY:?make one with openssl rand -hex 24}
  configs:
    - { source: roadmesh, target: /etc/roadmesh.yaml }

# Nothing waits for Kafka, Cassandra or Triton to start, since the services retry.
services:
  front:
    <<: *roadmesh
    command: [serve, "ingest,index,watch,worker,reid,query,control,console", --config, /etc/roadmesh.yaml]
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]
    volumes: ["spool:/data"]

  vision:
    <<: *roadmesh
    command: [serve, "decode,detect,track,recognize", --config, /etc/roadmesh.yaml]

  weights:
    <<: *roadmesh
    command: [models, --repository, /repository, --config, /etc/roadmesh.yaml]
    restart: "no"
    volumes: ["repository:/repository"]

  triton:
    image: ${TRITON_IMAGE:?give the full name of NVIDIA's tritonserver image, 25.10-py3 or later}
    command: [tritonserver, --model-repository=/repository, --allow-http=false]
    restart: unless-stopped
    depends_on:
      weights: { condition: service_completed_successfully }
    volumes: ["repository:/repository:ro"]

  kafka:
    image: apache/kafka:4.1.2
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    volumes: ["kafka:/var/lib/kafka/data"]

  cassandra:
    image: cassandra:5.0
    restart: unless-stopped
    # One node must have a write on disk before it acknowledges it. The image has no variable for that.
    command:
      - sh
      - -c
      - >-
        sed -i -e 's/^commitlog_sync:.*/commitlog_sync: batch/' -e '/^commitlog_sync_period:/d'
        /etc/cassandra/cassandra.yaml && exec docker-entrypoint.sh cassandra -f
    environment: { MAX_HEAP_SIZE: 2G, HEAP_NEWSIZE: 400M }
    volumes: ["cassandra:/var/lib/cassandra"]

  mediamtx:
    image: bluenviron/mediamtx:1.17.1
    restart: unless-stopped
    environment: { MTX_RTSPTRANSPORTS: tcp, MTX_HLS: "no", MTX_WEBRTC: "no" }
    ports: ["127.0.0.1:8554:8554", "127.0.0.1:1935:1935", "127.0.0.1:8890:8890/udp"]

configs:
  roadmesh: { file: docker/roadmesh.yaml }

volumes:
  spool:
  repository:
  kafka:
  cassandra:
