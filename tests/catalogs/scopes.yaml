version: 1
name: scopes
scopes:
  owner: []
  team: [team_id]
  member: [team_id, member_id]
  partner: [partner_id]
operations:
  health: { description: Open to all., sensitivity: read, rest: GET /health }
  billing: { description: For owners., sensitivity: read, only: [owner], rest: GET /billing }
  usage:
    description: Each key's own.
    sensitivity: read
    rest:
      owner: GET /usage
      team: GET /teams/{key.team_id}/usage
      member: GET /teams/{key.team_id}/seats/{key.member_id}/usage
      partner: deny no_usage
  leave:
    description: Not even an owner may do this for a member.
    sensitivity: write
    only: [member]
    rest: POST /seats/{key.member_id}/leave
  in_scope: { description: For anyone., sensitivity: write, input: { id: string }, rest: "POST /jobs/{id}" }
  cancel: { description: For owners., sensitivity: write, only: [owner], input: { id: string }, rest: "POST /jobs/{id}:cancel" }
