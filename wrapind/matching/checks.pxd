cimport cython

from wrapind cimport buffers
from wrapind.buffers cimport Long
from wrapind.matching cimport scopes
from wrapind.matching.fields cimport RuleMatcher
from wrapind.matching.reading cimport Reading
from wrapind.matching.delimiters cimport Hit, Left
from wrapind.matching.scopes cimport Scope
from wrapind.pages cimport codes, scanner
from wrapind.pages.tape cimport Tape

cdef int _FIGURES, _WORDS, _NEAR, _IN_TEXT, _IN_SCRIPT, _NOWHERE, _MOST_WRAPPERS

@cython.final
cdef class Checker:
    cdef readonly object check
    cdef readonly int odd_looks, odd_inner_looks
    cdef Long under, under_mask
    cdef list homes
    cdef Left elsewhere, first
    cdef int shape
    cdef readonly int sign
    cdef Long longest, matches
    cdef str unit
    cdef tuple exceptions
    cdef bint is_single

    @cython.locals(is_placed=bint)
    cdef bint passes(self, Reading reading, Scope scope, found) except -1
    @cython.locals(home=Left, faults=int, token=Long, outermost=Long)
    cdef int faults(self, Tape tape, Hit hit, Scope scope, Long start, Long end) except -1
    @cython.locals(record=Scope, hit=Hit, cleared=Long)
    cpdef Scope stray_record(self, Tape tape, list records)
    @cython.locals(character=Py_UCS4)
    cpdef bint fits(self, str value) except -1
    cpdef int faults_of(self, Tape tape, Scope scope, str value, start, Long end) except -1

cdef bint is_inside(Tape tape, Hit hit, int element, Long first, Left tag) except -1
@cython.locals(record=Scope, cells=Long, fewest=Long, most=Long, token=Long)
cdef Scope _short_row(Tape tape, list records)
cdef str next_price(Reading reading, Checker checker, Scope scope)
cdef object rival(Reading reading, RuleMatcher rule, Scope scope)
@cython.locals(record=Scope, following=Scope, cursor=Long, token=Long, parent=int, code=int, is_header=bint, smallest=Long, largest=Long)
cpdef list like_elements(Tape tape, list records)
cdef _add_children(Tape tape, list found, int parent, int code, Long cursor, Long limit)
