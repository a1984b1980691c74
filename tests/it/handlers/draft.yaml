types:
  Answer: { enum: ["yes", "no"] }

  BookOutput:
    type: object
    properties:
      id: { type: integer, format: uint64, description: Unique in the library. }
      title: string
      due: { type: string, nullable: true }

  # Left out: the answer's member `password`, which looks like a secret.
  ReaderOutput:
    type: object
    properties:
      name: string

  Shelf_2:
    type: object
    description: The catalog has another type of this name.
    properties:
      label: string

operations:
  add_book:
    description: Add a book.
    sensitivity: write
    input:
      branch: { type: string, format: uuid }
      room: { type: integer, minimum: 0, maximum: 255 }
      title: { type: string, minLength: 1, maxLength: 200, description: As on its cover. }
      copies: { type: integer, minimum: 1, maximum: 255 }
      shelf: Shelf_2
      lent:
        type: Answer
        optional: true
        nullable: true
        description: Whether it may leave the building.
      year: { type: integer, minimum: -32768, maximum: 32767, optional: true, nullable: true }
    output: BookOutput
    rest: POST /branches/{branch}/rooms/{room}/books

  find_books:
    description: Find books.
    sensitivity: read
    input:
      lent: { type: Answer, optional: true }
      text: { type: string, optional: true, description: Part of the title. }
    output: { type: array, items: BookOutput }
    rest: GET /books

  join:
    description: Join the library.
    sensitivity: write
    encoding: form
    input:
      name: string
      age: { type: integer, minimum: 0, maximum: 255, optional: true }
    output: ReaderOutput
    rest: POST /readers

  # Keep this operation's other keys.
  list_shelves:
    output: { type: array, items: Shelf }
