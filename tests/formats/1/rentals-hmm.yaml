format: 1
fields:
  bedrooms: {}
  price: {}
  area: {}
text: {models: [{method: hmm, weights: weights-c67175748a80bcd3.npz, say: 1.0}], threshold: 0.5}
weights: [weights-c67175748a80bcd3.npz]
