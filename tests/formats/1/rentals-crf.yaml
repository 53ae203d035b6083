format: 1
fields:
  bedrooms: {}
  price: {}
  area: {}
text: {models: [{method: crf, weights: weights-c8d5fc1a7b285337.npz, say: 1.0}], threshold: 0.35}
weights: [weights-c8d5fc1a7b285337.npz]
