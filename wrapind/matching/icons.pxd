cimport cython

from wrapind.buffers cimport Long
from wrapind.matching cimport delimiters
from wrapind.matching.delimiters cimport Hit, Left
from wrapind.pages.tape cimport Tape

@cython.final
cdef class Icons:
    cdef list counted, halves, sought, exceptions, not_whole
    cdef tuple words
    cdef bint only_visible

    @cython.locals(left=Left, index=Py_ssize_t, halves=Long)
    cdef str read(self, Tape tape, Hit hit, Long start, Long end)
    @cython.locals(count=int, cursor=Long)
    cdef int _count(self, Left left, list others, Tape tape, Hit hit, Long start, Long end, int most) except -1

cdef bint is_hidden_within(Tape tape, int element, Long floor) except -1
