cimport cython

from wrapind.buffers cimport Long
from wrapind.pages cimport codes, scanner, text
from wrapind.pages.tape cimport Tape

cdef int _HEAD_TOKENS, _OPENING_TOKENS

@cython.final
cdef class Site:
    cdef readonly str address, name, title, style
    cdef readonly bytes opening

    @cython.locals(token=int, each=int)
    cdef _read_head(self, Tape tape)
    @cython.locals(code=int)
    cdef _read(self, Tape tape, int token)

@cython.locals(span=Long, start=int, end=int)
cdef bint _is(Tape tape, int token, bytes name, bytes value) except -1
@cython.locals(span=Long)
cdef str _value(Tape tape, int token, bytes name)
cdef str _address(Tape tape, int token, bytes name)
