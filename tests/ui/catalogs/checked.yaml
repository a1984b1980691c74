version: 1
name: checked
operations:
  get_inbox:
    description: Show an inbox.
    sensitivity: read
    input:
      inbox_id: string
    rest: GET /inboxes/{inbox_id}
  get_message:
    description: Show a message.
    sensitivity: read
    input:
      message_id: string
    rest: GET /messages/{message_id}
