# An API with wildcards and no authentication. Its router is in it/real_routers.rs.
version: 1
name: files
operations:
  browse:
    description: List a folder.
    sensitivity: read
    input:
      path: { type: string, description: "As in `music/2031`." }
    output:
      type: object
      properties: { path: string, owner: { type: string, optional: true } }
    rest: GET /browse/{*path}
  rename:
    description: Rename a file.
    sensitivity: write
    input: { disk: integer, path: string, name: string }
    rest: POST /disks/{disk}/files/{*path}
ceremonies:
  private:
    reason: Only its owner may look.
    routes:
      - GET /browse/private/**
      - GET /browse/home/{user}/keys
      - ANY /disks/0/files/{*path}
