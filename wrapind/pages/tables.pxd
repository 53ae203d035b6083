cimport cython

from wrapind.buffers cimport Long
from wrapind.pages cimport codes, scanner
from wrapind.pages.tape cimport Tape

@cython.final
@cython.no_gc
cdef class Cell:
    cdef int token
    cdef Long opening, closing
    cdef readonly int start, inner_start, inner_end
    cdef readonly bint is_heading

    cdef _fill(self, Tape tape, int token)

@cython.final
cdef class Grid:
    cdef readonly Tape tape
    cdef readonly list lines, spans
    cdef dict _headers, _keys
    cdef Py_ssize_t _keyed_lines
    cdef Grid _turned

    @cython.locals(cells=list)
    cpdef Cell cell(self, Py_ssize_t line, Py_ssize_t place)
    cpdef tuple header(self, str path)
    cdef tuple _find(self, str key)
    cdef tuple _find_under(self, str key, Py_ssize_t upper_line, Py_ssize_t upper_place)
    cdef tuple _foot(self, Py_ssize_t line, Py_ssize_t place)
    @cython.locals(header_line=Py_ssize_t, place=Py_ssize_t)
    cpdef Cell under(self, str path, Py_ssize_t line)
    @cython.locals(cells=list)
    cdef bint _is_one_cell(self, Py_ssize_t line) except -1
    cdef int _length(self, Cell cell) noexcept

cpdef Grid grid_at(Tape tape, int table)
cpdef Grid grid_around(Tape tape, Long position)
@cython.locals(cell=Cell, line=list, place=Py_ssize_t, count=Py_ssize_t, height=Py_ssize_t, width=Py_ssize_t, start=int, end=int, covered=Py_ssize_t)
cdef Grid _read(Tape tape, int table)
cdef list _start_line(dict hanging, Py_ssize_t number)
cdef int _span(Tape tape, int token, bytes name) except -1
cdef _check_size(Long cells)
