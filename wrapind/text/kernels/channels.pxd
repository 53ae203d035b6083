cimport cython

cimport wrapind.text.kernels.buffers as buffers
cimport wrapind.text.kernels.lookup as lookup
cimport wrapind.text.kernels.scan as scan
from wrapind.text.kernels.buffers cimport Key, Long

cdef Long DIGIT, FIRST, JOINED, LOWER, NEW_LINE, PARAGRAPH, SIGN, UPPER, WIDE, _TELLING_CLASSES
cdef Key ALL_BITS
cdef bytes _BUCKETS

@cython.final
cdef class Description:
    cdef scan.Classes classes
    cdef scan.Scan scan
    cdef Long size, low, high
    cdef object _memory
    cdef Long* form
    cdef Key* lower
    cdef Long* _free
    cdef Long* gap
    cdef Long* kind
    cdef Long* known
    cdef Long* expression
    cdef Long* named
    cdef Long* name_first
    cdef Long* name_last
    cdef Long* line_first
    cdef Long* line_number
    cdef Long* first
    cdef Long* fullest
    cdef Long* count
    cdef Long* amid
    cdef Long* plain
    cdef Long* group

    cdef Long* _column(self) noexcept
    cpdef list tables(self, tuple channels)
    cdef lookup.Table _table(self, channel, Long width)
    cdef inline Key _lower_at(self, Long token) noexcept
    cdef inline Key _shape(self, Long first, Long end) noexcept
    cdef inline Key _form_at(self, Long token) noexcept

    @cython.locals(prefix=Key, suffix=Key, count=Long, changes=Long)
    cdef void _of_words(self, lookup.Table spelling, lookup.Table classes) noexcept
    cdef _of_forms(self, lookup.Table left, lookup.Numbering lefts, lookup.Table right, lookup.Numbering rights)
    cdef _of_tokens(self, lookup.Table table, lookup.Table place, lookup.Numbering places)
    cdef inline bint _is_named(self, Long token) noexcept
    cdef _of_names(self, lookup.Table table)
    cdef _of_chunks(self, lookup.Table table)
    cdef inline bint _opens_clause(self, Long token) noexcept
    cdef _of_stretches(self, lookup.Table table, bint are_lines)

    @cython.locals(plain=Long, kinds=Long, classes=Long, expressions=Long)
    cdef Long _of_stretch(self, Key* row, Long first, Long end) noexcept
    cdef inline Long _fullness(self, Long token) noexcept

    @cython.locals(words=lookup.Numbering)
    cdef Py_ssize_t _count_mentions(self) except -1
    cdef inline bint _is_notable(self, Long token) noexcept
    cdef _of_mentions(self, lookup.Table table)

cdef Key _bucket(Long count) noexcept
cdef Key _bytes(Key high, Key middle, Key low) noexcept
cdef Key _of_run(Key* column, Long stride, Long run, Long count) noexcept
cdef Long _shared(lookup.Table table, lookup.Numbering rows, Key first, Key second, Key third) noexcept
cdef void _part_columns(lookup.Table table, bint has_blank) noexcept
