# Patterns that are valid in the catalog, and that some client or provider cannot compile as written.
version: 1
name: patterns
types:
  Word: { type: string, pattern: '^\p{L}+$', description: A word. }
operations:
  take:
    description: Take.
    sensitivity: write
    input:
      plain: { type: string, optional: true, pattern: '^(?:\d{2}|[a-z\-\]])\.\/\\p$' }
      escapes: { type: string, optional: true, pattern: '^ftp\:\/\/[a-z\_]+\-[\&\&]$' }
      angles: { type: string, optional: true, pattern: '^\<a\>$' }
      named: { type: string, optional: true, pattern: '^(?<year>\d{4})$' }
      codes: { type: string, optional: true, pattern: '^\u{2e}\u{1F600}\cJ$' }
      letters: { type: Word, optional: true }
      either:
        optional: true
        oneOf: [Word, { type: string, pattern: '^\d+$' }]
    rest: POST /take
