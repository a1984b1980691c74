version: 1
name: typed
types:
  InboxId: { type: string, rust: crate::InboxId }
  MessageId: { type: string, rust: crate::MessageId }
operations:
  get_message:
    description: Show a message.
    sensitivity: read
    input: { inbox_id: InboxId, message_id: MessageId }
    rest: GET /inboxes/{inbox_id}/messages/{message_id}
