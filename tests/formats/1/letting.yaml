format: 1
landmarks: [<div class="description">, '<b> Rent: </b> <span>']
fields:
  title: {left: <h1>}
  rent: {left: '<b> Rent: </b> <span>'}
  deposit: {left: <div class="description">, tagger: deposit}
  available:
    left: <div class="description">
    pattern: 'on {Number} {Word}'
    otherwise: [{left: <div class="description">, pattern: 'From {Number} {Word}'}]
taggers:
  deposit:
    models: [{method: crf, weights: weights-0942b1095b662698.npz, say: 1.0}]
    threshold: 0.35
    at_most_one: [deposit]
weights: [weights-0942b1095b662698.npz]
profile:  # healthy output, for `check` and `repair`
  pages: 20
  records: [1, 1]
  fields:
    title: {filled: 1.0, distinct: 0.9, shapes: {text: 1.0}, length: [22, 29], matches: 1, near: harbour letting h1 title,
      examples: [Quiet house in Ferry Close, Quiet flat in Ropewalk]}
    rent: {filled: 1.0, distinct: 0.8, shapes: {£9: 1.0}, length: [4, 4], label: Rent, matches: 1, near: rent,
      examples: [£600, £850, £690, £960]}
    available: {filled: 1.0, distinct: 1.0, shapes: {9 a: 1.0}, length: [6, 12], near: description,
      examples: [3 September, 18 February, 10 September, 2 December]}
    deposit: {filled: 1.0, distinct: 0.9, shapes: {£9: 1.0}, length: [4, 4], near: description deposit,
      examples: [£565, £160, £280, £835]}
