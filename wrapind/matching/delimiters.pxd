cimport cython

from wrapind.buffers cimport Long
from wrapind.matching cimport items
from wrapind.matching.items cimport Item
from wrapind.pages cimport codes, scanner
from wrapind.pages.tape cimport Tape

cdef int _FIRST_WINDOW, _LONGEST_BEFORE_WORDS
cdef class Left

@cython.final
@cython.no_gc
cdef class Hit:
    cdef Long start
    cdef int tag
    cdef Left left

@cython.final
cdef class Step:
    cdef Item first
    cdef Step following
    cdef int code, initial, other_initial
    cdef bint starts_in_text, is_space

    @cython.locals(item=Item)
    cdef Long match(self, Tape tape, Hit hit, Long cursor, Long limit) except -1
    cdef Long search(self, Tape tape, Hit hit, Long cursor, Long before, Long limit) except -1
    @cython.locals(end=Long)
    cdef Long _search_everywhere(self, Tape tape, Hit hit, Long cursor, Long before, Long limit) except -1

@cython.final
cdef class Left:
    cdef Step first
    cdef readonly tuple opened
    cdef readonly str last_tag
    cdef readonly bint is_bare_tag

    @cython.locals(step=Step)
    cdef Long search(self, Tape tape, Hit hit, Long cursor, Long before, Long limit) except -1
    @cython.locals(hit=Hit, limit=Long)
    cpdef tuple find(self, Tape tape, Long start=*, end=*)

@cython.locals(left=Left, best=Long, start=Long, window=Long)
cdef Long earliest(list lefts, Tape tape, Hit hit, Long cursor, Long limit) except -1

@cython.final
cdef class ElementEnd:
    cdef bytes name
    cdef int code, inner
    cdef Step sequel

    cdef Long find(self, Tape tape, Hit hit, Long cursor, Long limit) except -1
    cdef Long _end(self, Tape tape, Long cursor, Long limit) except -1
    cdef Long _stray_end(self, Tape tape, Long cursor, Long limit) except -1

@cython.final
cdef class Right:
    cdef list elements, others
    cdef bint ends_own_element, names_own_element, ends_with_line, ends_with_scope

    @cython.locals(element=ElementEnd, end=Long)
    cdef Long find(self, Tape tape, Hit hit, Long cursor, Long limit) except -1

cdef Long _line_end(Tape tape, Long cursor, Long limit) except -1
