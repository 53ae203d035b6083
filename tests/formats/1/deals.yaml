format: 1
fields:
  acquirer: {}
  target: {required: true}
  time: {}
  price: {}
text:
  models: [{method: crf, weights: weights-7fc91086b81fee3a.npz, say: 1.0}]
  threshold: 0.35
  rows: many
  pairs: {weights: weights-ee831327709340e1.npz, threshold: 0.4}
  anchor: target
weights: [weights-7fc91086b81fee3a.npz, weights-ee831327709340e1.npz]
