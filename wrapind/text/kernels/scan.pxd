cimport cython

cimport wrapind.text.kernels.buffers as buffers
cimport wrapind.text.kernels.lookup as lookup
from wrapind.text.kernels.buffers cimport Key, Long

cdef Long SPACE, MARK, SIGN, IDEOGRAPH, DIGIT, LOWER, UPPER
cdef Long JOINED, WIDE, NEW_LINE, INDENTED, PARAGRAPH, FIRST
cdef int* _characters

cdef int _meet(Long code) except -1
cdef int _character(Long code) except -1
cdef Long* _column(dict memory, str name, Long count) except? NULL
cdef Key* _key_column(dict memory, str name, Long count) except? NULL
cdef Long _gap(Long spaces, Long breaks, Long last) noexcept

@cython.final
cdef class Scan:
    cdef readonly list texts
    cdef readonly dict memory
    cdef readonly object lengths
    cdef readonly Long size, word_count, letter_count
    cdef Long* length
    cdef Long* start
    cdef Long* end
    cdef Long* document
    cdef Long* gap
    cdef Long* word
    cdef Long* opens_sentence
    cdef Long* word_starts
    cdef Long* word_sizes
    cdef Long* letter_kinds
    cdef Long* letters
    cdef Key* lower

    cdef _read_all(self, lookup.Numbering words)

    @cython.locals(at=Long, breaks=Long, before=Long, code=Long, spelling=Key)
    cdef _read(self, str text, Long document, lookup.Numbering words)
    cdef _spell(self, str text, Long start, Long end)
    cdef bint _follows_stop(self, Long token) noexcept

    @cython.locals(span=Long)
    cpdef list placed(self, spans, list chosen, list names)
    cdef Long initial_kind(self, Long word) noexcept

@cython.final
cdef class Lexicon:
    cdef lookup.KeyIndex index
    cdef bytes classes, forms
    cdef object expression

@cython.final
cdef class Classes:
    cdef readonly dict memory
    cdef readonly Long size
    cdef Scan scan
    cdef Long* word_class
    cdef Long* word_form
    cdef Long* kind
    cdef Long* known
    cdef Long* expression
    cdef Key* lower
    cdef Long* form

    @cython.locals(token=Long, high=Long)
    cdef _classify(self, Scan scan, Lexicon lexicon)
    cdef inline bint _may_open(self, Long token, Long high) noexcept
    cdef Long _mark(self, Long first, Long end, Long kind) noexcept

cdef Long _form(Scan scan, Long word) noexcept
