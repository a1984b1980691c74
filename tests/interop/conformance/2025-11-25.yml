# The scenarios that are expected to fail. One that passes fails the run.
server:
  # toolroute serves tools only: no resources, prompts or completion.
  - completion-complete
  - prompts-get-embedded-resource
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-with-image
  - prompts-list
  - resources-list
  - resources-read-binary
  - resources-read-text
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe
  # It wants text, an image and a resource at once, which no REST response maps to.
  - tools-call-mixed-content
  # Nor is there one for log messages, or for requests to the client.
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  - logging-set-level
  - tools-call-elicitation
  - tools-call-sampling
  - tools-call-with-logging
  # It warns of a server that gives no session id, and this one is stateless.
  - server-sse-multiple-streams
