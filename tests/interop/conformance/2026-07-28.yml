# The scenarios and checks that are expected to fail. One that passes fails the run.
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
  - sep-2164-resource-not-found
  - caching:sep-2549-prompts-list-caching-hints
  - caching:sep-2549-resources-list-caching-hints
  - caching:sep-2549-resources-templates-list-caching-hints
  # It wants text, an image and a resource at once, which no REST response maps to.
  - tools-call-mixed-content
  # A REST handler cannot ask the client for input.
  - input-required-result-basic-elicitation
  - input-required-result-basic-list-roots
  - input-required-result-basic-sampling
  - input-required-result-capability-check
  - input-required-result-ignore-extra-params
  - input-required-result-missing-input-response
  - input-required-result-multi-round
  - input-required-result-multiple-input-requests
  - input-required-result-non-tool-request
  - input-required-result-request-state
  - input-required-result-result-type
  - input-required-result-tampered-state
  # These need a tool that requires a client capability, streams or logs.
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-server-no-log-without-loglevel
  - server-stateless:sep-2575-server-rejects-undeclared-capability
