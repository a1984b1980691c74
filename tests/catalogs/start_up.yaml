# The handler check at start-up, where the router decides what the path's parameters are called.
version: 1
name: start_up
scopes:
  owner: []
  member: [team_id]
operations:
  get_file:
    description: Show a file.
    sensitivity: read
    input:
      folder: string
      file: string
    rest: GET /files/{folder}/{file}
  add_note:
    description: Add a note.
    sensitivity: write
    input:
      text: string
    rest:
      owner: deny members_only
      member: POST /teams/{key.team_id}/notes
