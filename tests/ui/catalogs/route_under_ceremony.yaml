version: 1
name: route_under_ceremony
operations:
  list_staff:
    description: List the staff.
    sensitivity: read
    rest: GET /office/staff
ceremonies:
  back_office:
    reason: For the owner only.
    routes:
      - ANY /office/**
