version: 1
name: exports
operations:
  get_export:
    description: Get.
    sensitivity: read
    input: { id: string, region: string, shard: string }
    rest: GET /exports/{id}
    output: { type: object, properties: { state: { type: string, enum: [running, finished] } } }
  start_export:
    description: Start.
    sensitivity: write
    rest: POST /exports
    redact: [/shard]
    timeout: 5 minutes
    job:
      status: get_export
      arguments: { id: export_id, shard: /shard }
      done: { state: { const: done } }
      failed: {}
      wait: 2d
