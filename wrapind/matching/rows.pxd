cimport cython

from wrapind.buffers cimport Long
from wrapind.matching cimport checks, scopes
from wrapind.matching.checks cimport Checker
from wrapind.matching.fields cimport RuleMatcher
from wrapind.matching.reading cimport Reading
from wrapind.matching.scopes cimport Cutter, RegionFinder, Scope
from wrapind.pages.tape cimport Tape

cdef class RowBuilder

@cython.final
cdef class FieldMatcher:
    cdef readonly str name, level, path
    cdef bint is_always
    cdef readonly Checker checker
    cdef readonly RuleMatcher second, rival
    cdef readonly object field
    cdef readonly list rules
    cdef readonly RowBuilder children
    cdef bint many, required, pairs
    cdef readonly bint is_shared, marks_record

    @cython.locals(rule=RuleMatcher)
    cdef object read(self, Reading reading, Scope scope)
    cdef object reconsidered(self, Reading reading, Scope scope, found, other)
    cdef object _rival(self, Reading reading, Checker checker, Scope scope, found)
    cdef object _checked(self, Reading reading, Scope scope, RuleMatcher rule, Checker checker, found)
    @cython.locals(reading=Reading, rule=RuleMatcher)
    cpdef bint has_rival(self, Tape tape, Checker checker, Scope scope) except -1
    @cython.locals(rule=RuleMatcher)
    cpdef Long count_matches(self, Tape tape, Scope scope) except -1
    cdef object _read_children(self, Reading reading, Scope scope, RowBuilder builder)
    cdef object copy(self, Reading reading, value)
    cpdef list find(self, Tape tape, Scope scope)

@cython.final
cdef class RowBuilder:
    cdef readonly list fields
    cdef RegionFinder region
    cdef Cutter cutter
    cdef dict groups, blank
    cdef bint has_shared, is_unmarked

    @cython.locals(reading=Reading)
    cpdef list rows(self, Tape tape, list noted=*, list kept=*)
    @cython.locals(region=Scope, group=Cutter)
    cpdef tuple scopes(self, Tape tape, Scope page)
    @cython.locals(scope=Scope, field=FieldMatcher, row=dict, is_record=bint, lacks_one=bint, noted=Py_ssize_t, records=list, index=Py_ssize_t)
    cdef list build(self, Reading reading, Scope page, list kept)
    @cython.locals(field=FieldMatcher)
    cdef _look_again(self, Reading reading, Scope scope, dict row)
    @cython.locals(field=FieldMatcher)
    cdef dict _shared(self, Reading reading, list records, dict levels)

@cython.locals(pair=dict)
cdef dict _open_table(list pairs)
@cython.locals(scope=Scope)
cdef list _openings(list cut)
@cython.locals(scope=Scope, index=Py_ssize_t)
cdef list _clipped(list cut, list edges)
@cython.locals(scope=Scope, holder=Scope, index=Py_ssize_t)
cpdef list holder_indexes(list holders, list held)
