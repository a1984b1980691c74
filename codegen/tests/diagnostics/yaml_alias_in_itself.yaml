version: 1
name: shop
operations: &all
  act: *all
