cimport cython

cimport wrapind.text.kernels.buffers as buffers
from wrapind.text.kernels.buffers cimport Key, Long

cdef Key ODD, ALL_BITS

cdef Key mix(Key key, Key other) noexcept
cpdef Key seal(Key key) noexcept
cdef Key pair(Key key, Key other) noexcept

@cython.locals(total=Key)
cdef Key run_key(Key* values, Long count) noexcept

@cython.locals(index=Long)
cpdef mix_all(keys, others)

@cython.final
cdef class Numbering:
    cdef Long count, _last
    cdef int _shift
    cdef object _slot_memory, _key_memory
    cdef int* _slots
    cdef Key* _keys

    @cython.locals(size=Long, slot=Long)
    cdef _make_room(self, Long most)
    cdef inline Long _slot(self, Key key) noexcept
    cdef Long known(self, Key key) noexcept
    cdef Long number(self, Key key) noexcept

@cython.final
cdef class KeyIndex:
    cdef readonly object keys
    cdef readonly Long size
    cdef int _shift
    cdef object _first_memory
    cdef int* _first
    cdef Key* _keys

    @cython.locals(is_behind=Long, is_known=Long)
    cdef void rows(self, Key* keys, Key salt, Long count, Long* rows) noexcept
    cpdef find(self, keys)

@cython.final
cdef class Table:
    cdef readonly object channel, keys, kinds
    cdef readonly Long width, rows
    cdef Key* key

    cdef Key* new_row(self) noexcept

@cython.final
cdef class Weights:
    cdef KeyIndex _index
    cdef Long _outputs, _width
    cdef object _memory
    cdef float* _weights

    @cython.locals(table=Table, kinds=Long, cells=Long, cell=Long)
    cpdef scores(self, tables, lengths, Long size)

    @cython.locals(edge=Key[1], is_known=Long, cell=Long, found=Long)
    cdef void _add(self, float* sums, Table table, Key salt, Long* rows, bint edged) noexcept

@cython.locals(low=Long)
cdef _spread(float* scores, float* sums, Long width, Table table, Long offset, Long* lengths, Long count)
cdef void _add_row(float* sums, float* row, Long width) noexcept
