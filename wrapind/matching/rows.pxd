cimport cython

from wrapind.matching cimport scopes
from wrapind.matching.fields cimport Reading, RuleMatcher
from wrapind.matching.scopes cimport Cutter, RegionFinder, Scope
from wrapind.pages.tape cimport Tape

@cython.final
cdef class FieldMatcher:
    cdef readonly str name, level
    cdef readonly object field
    cdef readonly list rules
    cdef bint many, required

    @cython.locals(rule=RuleMatcher)
    cdef object read(self, Reading reading, Scope scope)
    cpdef list find(self, Tape tape, Scope scope)

@cython.final
cdef class RowBuilder:
    cdef list fields
    cdef RegionFinder region
    cdef Cutter cutter
    cdef dict groups, blank
    cdef bint has_levels, has_only_levels

    cpdef list rows(self, Tape tape)
    @cython.locals(region=Scope, group=Cutter)
    cpdef tuple scopes(self, Tape tape)
    @cython.locals(scope=Scope, field=FieldMatcher, row=dict, is_record=bint, records=list, index=Py_ssize_t)
    cdef list _build(self, Reading reading, list kept)
    @cython.locals(field=FieldMatcher)
    cdef dict _shared(self, Reading reading, list records, dict levels)

@cython.locals(scope=Scope)
cdef list _openings(list cut)
@cython.locals(scope=Scope, index=Py_ssize_t)
cdef list _clipped(list cut, list edges)
@cython.locals(scope=Scope, holder=Scope, index=Py_ssize_t)
cpdef list holder_indexes(list holders, list held)
