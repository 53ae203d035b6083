format: 1
fields:
  bedrooms: {}
  price: {}
  area: {}
text:
  patterns:
    - pattern: '* in {Name} * {Digit} bedrooms * {Number}'
      fields: [area, bedrooms, price]
      confidence: 0.8
    - pattern: '* {Digit} bedrooms * {Name} * <br> * {Number}'
      fields: [bedrooms, area, price]
      confidence: 0.75
    - {pattern: '* {Digit} * {Name} . * {Number}', fields: [bedrooms, area, price], confidence: 0.75}
