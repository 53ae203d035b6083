cimport cython

from wrapind cimport buffers
from wrapind.buffers cimport Long, View
from wrapind.pages cimport codes
from wrapind.pages.tape cimport Tape

cdef View _KINDS, _SHOWN, _IS_ALPHANUMERIC
cdef int _ONE_LINE, _PARAGRAPHS, _PIECES
cdef Long _ONES
cdef dict _references
cdef bytearray _NO_MEMORY

@cython.final
cdef class Reference:
    cdef int size
    cdef bytes meaning

@cython.locals(reference=Reference, is_number=int, position=int, following=int)
cdef Reference reference_at(View data, int start, int end, bint in_attribute)

@cython.final
cdef class Writer:
    cdef Tape tape
    cdef bytearray memory
    cdef View buffer
    cdef Py_ssize_t length, capacity
    cdef int is_spaced, omits
    cdef list places

    cdef add(self, Long cursor, Long limit, int breaks)
    @cython.locals(is_start_tag=bint)
    cdef bint _is_omitted(self, int token) except -1
    @cython.locals(reference=Reference, position=int)
    cdef add_source(self, int start, int end, bint in_attribute)
    cdef bint _follows_a_digit(self, int start, int end) noexcept
    cdef _reserve(self, Py_ssize_t size)
    @cython.locals(reference=Reference, is_spaced=int)
    cdef _copy(self, View data, int position, int end, bint has_references, bint in_attribute)
    @cython.locals(is_line=bint)
    cdef _add_break(self, int token, int breaks)
    @cython.locals(count=int)
    cdef int _trim(self) noexcept
    cdef str take(self)

cdef bint _is_plain(Long word, Long is_spaced) noexcept
cdef int _character(View data, int start, int size) noexcept
cdef bint _is_space(int character) noexcept
cpdef str visible_text(Tape tape, Long start=*, end=*, int breaks=*)
cpdef str plain_text(Tape tape, Long start, Long end, bint in_attribute=*)
cpdef tuple text_places(Tape tape, Long start, Long end, bint in_attribute=*)
