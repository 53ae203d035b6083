format: 1
fields:
  bedrooms: {}
  price: {}
  area: {}
text: {models: [{method: boundary, weights: weights-0260472175d4b513.npz, say: 1.0}], threshold: 0.25}
weights: [weights-0260472175d4b513.npz]
