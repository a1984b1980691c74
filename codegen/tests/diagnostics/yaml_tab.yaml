version: 1
name: shop
operations:
	act: {}
