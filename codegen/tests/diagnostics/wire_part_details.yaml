version: 1
name: shop
operations:
  upload:
    description: Upload.
    sensitivity: write
    encoding: multipart
    input:
      photo: bytes
      misspelt: { type: string, filenameOf: phto }
      in_a_folder: { fixed: ../a.png, filenameOf: photo }
      number: { type: integer, contentTypeOf: photo }
      second: { type: string, contentTypeOf: photo }
      elsewhere: { type: string, in: query, filenameOf: photo }
    rest: POST /photos
