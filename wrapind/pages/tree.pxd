cimport cython

from wrapind.pages cimport codes, text
from wrapind.pages.tape cimport Tape

@cython.final
cdef class Element:
    cdef readonly str name
    cdef readonly Element parent
    cdef readonly int depth, start, inner_start, inner_end, first, last, tag
    cdef readonly bint is_unseen
    cdef dict _attributes

@cython.final
cdef class Token:
    cdef readonly int kind, start, end
    cdef readonly str name
    cdef readonly Element element

@cython.final
cdef class Tree:
    cdef readonly Tape tape
    cdef readonly list tokens, starts
    cdef readonly Element root

    @cython.locals(element=Element)
    cpdef Element around(self, Py_ssize_t start, Py_ssize_t end)
    cpdef dict attributes(self, Element element)

@cython.locals(element=Element)
cdef _read(Tree tree, Tape tape, Element root)
@cython.locals(element=Element)
cdef Element _element(Tape tape, int token, Element parent, int first)
@cython.locals(token=Token)
cdef _add(Tree tree, int kind, str name, int start, int end, Element element)
