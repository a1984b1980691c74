# All but the last operation have only a route. Their handlers are in it/handlers/draft.rs.
version: 1
name: bare

types:
  Shelf: { type: object, properties: { row: integer } }

operations:
  add_book:
    description: Add a book.
    sensitivity: write
    input: { branch: string, room: string }
    rest: POST /branches/{branch}/rooms/{room}/books
  find_books:
    description: Find books.
    sensitivity: read
    rest: GET /books
  join:
    description: Join the library.
    sensitivity: write
    rest: POST /readers
  list_shelves:
    description: List the shelves.
    sensitivity: read
    group: rooms
    rest: GET /shelves
  ping:
    description: Answer nothing.
    sensitivity: read
    rest: GET /ping
  show_shelf:
    description: Show a shelf, whose entry is complete.
    sensitivity: read
    output: Shelf
    rest: GET /shelf
