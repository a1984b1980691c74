# A tool for each kind of call. Each takes its size as `count`.
version: 1
name: features
types:
  Size: { type: object, properties: { count: { type: integer, minimum: 0, maximum: 1000000 } } }
  Rows: { type: array, items: { type: object, properties: { id: integer, title: string } } }
operations:
  whole:
    description: Rows, passed on as they are.
    sensitivity: read
    input: Size
    rest: GET /rows
  shaped:
    description: Rows, with two of their three members.
    sensitivity: read
    input: Size
    output: Rows
    rest: GET /shaped
  failing:
    description: An error that lists rows.
    sensitivity: read
    input: Size
    error_output: Rows
    rest: GET /error
  streamed:
    description: Rows, one on each line.
    sensitivity: read
    input: Size
    output: Rows
    rest: GET /lines
  composed:
    description: Makes as many calls.
    sensitivity: read
    input: Size
    calls: [whole]
    rest: GET /steps
  status:
    description: A job that has ended with rows.
    sensitivity: read
    input: Size
    output: { type: object, properties: { state: string, rows: Rows } }
    rest: GET /jobs
  job:
    description: Starts that job.
    sensitivity: write
    input: Size
    job: { status: status, done: { state: { const: done } } }
    rest: POST /jobs
