version: 1
name: notes
operations:
  get_note:
    description: Show a note.
    sensitivity: read
    input:
      id: integer
    rest: GET /notes/{id}
