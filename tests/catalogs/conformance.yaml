# The tools that the official conformance suite calls by name.
version: 1
name: conformance
operations:
  test_simple_text: { description: Returns text., sensitivity: read, rest: GET /text }
  test_error_handling: { description: Fails., sensitivity: read, rest: GET /error }
  test_image_content: { description: Returns an image., sensitivity: read, rest: GET /image }
  test_audio_content: { description: Returns audio., sensitivity: read, rest: GET /audio }
  test_embedded_resource: { description: Returns a document., sensitivity: read, rest: GET /document }
  test_tool_with_progress: { description: Reports progress., sensitivity: read, rest: GET /progress }
