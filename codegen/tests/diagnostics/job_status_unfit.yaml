version: 1
name: exports
operations:
  guarded: { description: Get., sensitivity: read, approval: required, rest: GET /a }
  hidden: { description: Get., sensitivity: read, listed: false, rest: GET /b }
  secret: { description: Get., sensitivity: read, input: { ticket: { type: string, private: true } }, rest: GET /c }
  writing: { description: Get., sensitivity: write, rest: POST /d }
  one: { description: Start., sensitivity: write, rest: POST /1, job: { status: guarded, done: { ok: { const: true } } } }
  two: { description: Start., sensitivity: write, rest: POST /2, job: { status: hidden, done: { ok: { const: true } } } }
  three: { description: Start., sensitivity: write, rest: POST /3, job: { status: secret, done: { ok: { const: true } } } }
  four: { description: Start., sensitivity: write, rest: POST /4, job: { status: writing, done: { ok: { const: true } } } }
