cimport cython

from wrapind cimport buffers
from wrapind.buffers cimport Long, View

cdef object _LARGEST_INT64, _json, _FORMULA
cdef int _QUOTE, _COMMA, _LINE_FEED, _RETURN

@cython.locals(written=bytes)
cpdef object as_cell(object value)
@cython.locals(row=dict)
cpdef list tuples_of(list rows)
@cython.locals(row=tuple)
cpdef list flattened(list rows)
cdef object _flat(object value)

@cython.final
cdef class CsvWriter:
    cdef bint exact
    cdef Long room, size
    cdef bytearray buffer

    @cython.locals(row=tuple, start=Long)
    cpdef void add(self, object first, list rows)
    cpdef bytes take(self)
    @cython.locals(text=str, source=View, target=View, length=Long, at=Long, quote=Long, start=Long, is_quoted=bint)
    cdef void _add_cell(self, object value)
    cdef void _add_byte(self, int byte)
    @cython.locals(larger=bytearray)
    cdef void _reserve(self, Long more)

cdef bint _may_start_a_formula(Py_UCS4 character) noexcept
cdef bint _has_separator(View source, Long length) noexcept
