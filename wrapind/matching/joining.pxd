cimport cython

@cython.final
cdef class Joiner:
    cdef tuple separators

    @cython.locals(index=Py_ssize_t, pieces=list)
    cpdef object join(self, list parts)
