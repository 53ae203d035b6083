format: 1
decimal_mark: .
record: {open: <li class="product">, close: </li>}
fields:
  title: {left: <a>}
  price: {left: <span class="price">, type: price}
  origin: {left: <p class="origin"> Grown in <span>}
  link: {left: <a>, attribute: href}
  tags: {region: {head: <ul class="tags">}, left: <li>, many: true}
  sale: {left: <span class="sale">}
boundary: weights-d21f447fcda2edd4.npz
weights: [weights-d21f447fcda2edd4.npz]
profile:  # healthy output, for `check` and `repair`
  pages: 6
  records: [6, 8]
  counter: price
  fields:
    sale: {filled: 0.24, distinct: 0.8, shapes: {a 9%: 0.6, text: 0.4}, length: [8, 14], matches: 1, near: sale img product,
      examples: [Two for one, Save 10%, Save 20%, Last few tins]}
    link: {filled: 1.0, distinct: 1.0, shapes: {url: 1.0}, length: [14, 26], matches: 1, near: h2 img,
      examples: [/tea/morning-sencha, /tea/smoky-lapsang, /tea/silver-needle]}
    title: {filled: 1.0, distinct: 1.0, shapes: {text: 1.0}, length: [9, 21], matches: 1, near: h2 img,
      examples: [Morning Sencha, Smoky Lapsang, Silver Needle, First Flush Darjeeling]}
    origin: {filled: 1.0, distinct: 0.4, shapes: {text: 1.0}, length: [5, 11], matches: 1, near: grown origin,
      examples: [China, Japan, India, Taiwan, South Africa, Egypt, Sri Lanka, Kenya]}
    price: {filled: 1.0, distinct: 1.0, shapes: {£9.9: 1.0}, length: [5, 6], matches: 1, near: price,
      examples: [£4.50, £5.20, £9.80, £8.40]}
    tags: {filled: 1.0, several: 0.86, distinct: 0.2, shapes: {text: 1.0}, length: [5, 13], near: tin tag,
      examples: [black, green, herbal, oolong, floral, caffeine-free, strong, white, sweet]}
